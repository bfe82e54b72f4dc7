"""What a program needs around its own routines to make its runs, in either language."""

from fuzz.emit.flat import READ_FLOAT, READ_INTEGER, FlatProgram


class Support:
    """A language's subclass writes the lines. In those, `@` stands for the prefix of the global names."""

    def __init__(self, program: FlatProgram, prefix: str) -> None:
        self._program, self._prefix = program, prefix
        self._several = program.inputs.runs > 1
        self._reads = READ_INTEGER in program.built_ins or READ_FLOAT in program.built_ins
        # A lone run can simply end the process at a trap.
        self._jumps = program.traps and (self._several or bool(prefix))

    def _prefixed(self, lines: list[str]) -> list[str]:
        return [line.replace("@", self._prefix) for line in lines]
