"""What an emitted Pascal program needs besides the shared support routines: traps, floats' bits and runs."""

from fuzz.emit import usage
from fuzz.emit.flat import FlatProgram
from fuzz.emit.transcript import NAN_BITS

NAMES = frozenset({"bits", "main", "opaque", "runs", "stop", "trap"})
"""The global names that this module adds to a program, after the program's prefix."""

_BITS = f"""\
function @bits(x: double): uint64;
begin if IsNan(x) then result := ${NAN_BITS} else move(x, result, 8) end;"""


class PascalSupport:
    """In the lines that it writes, `@` stands for the prefix."""

    def __init__(self, program: FlatProgram, prefix: str) -> None:
        self._program, self._prefix = program, prefix
        # A lone run can simply end the process at a trap.
        self._uses_longjmp = program.traps and (program.runs > 1 or bool(prefix))

    def declarations(self, *, opaque: bool) -> list[str]:
        lines = ["var @runs: int32;"] * (self._program.runs > 1)
        if usage.writes_floats(self._program):
            lines.append(_BITS)
        if opaque:
            lines.append("function @opaque(n: int64): int64; begin result := n end;")
        if self._uses_longjmp:
            lines.append("var @stop: jmp_buf;")
        if self._program.traps:
            leave = "longjmp(@stop, 1)" if self._uses_longjmp else "halt"
            lines += [
                "procedure @trap(const kind: shortstring; line: int32);",
                f"begin writeln('<trap ', kind, ' ', line, '>'); {leave} end;",
            ]
        return [line.replace("@", self._prefix) for line in lines]

    def runs(self, entry: str) -> list[str]:
        """The statements that make every run."""
        count = self._program.runs
        run = "if setjmp(@stop) = 0 then " * self._uses_longjmp + f"{entry}({'@runs' if count > 1 else 0});"
        lines = [run] * count
        if count > 1:
            # If a later run hangs, what the earlier ones printed shows which it was.
            lines = [f"for @runs := 0 to {count - 1} do begin", f"  {run}", "  flush(output);", "end;"]
        return [f"  {line}".replace("@", self._prefix) for line in lines]
