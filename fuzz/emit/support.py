"""What a program needs around its own routines to make its runs, in either language."""

from fuzz.emit.flat import READ_FLOAT, READ_INTEGER, FlatProgram


class Support:
    """Each language has a subclass. In the lines that it writes, `@` stands for the global names' prefix."""

    def __init__(self, program: FlatProgram, prefix: str) -> None:
        self._program, self._prefix = program, prefix
        self._several_runs = program.inputs.runs > 1
        self._reads = READ_INTEGER in program.built_ins or READ_FLOAT in program.built_ins
        # A lone run can simply end the process at a trap.
        self._uses_longjmp = program.traps and (self._several_runs or bool(prefix))

    def _prefixed(self, lines: list[str]) -> list[str]:
        return [line.replace("@", self._prefix) for line in lines]
