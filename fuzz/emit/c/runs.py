"""The C that surrounds a lowered program: its tables of inputs, the end of a run at a trap, and `main`."""

import math
from collections.abc import Sequence

from fuzz.emit import usage
from fuzz.emit.c.library import UNOPTIMIZED
from fuzz.emit.c.plan import Plan
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.page import indented, rows
from fuzz.emit.transcript import NAN_BITS
from mica.tree.nodes import Number, Variable
from mica.tree.types import INT64

_BITS = f"""\
unsigned long long @bits(double x) {{
  union {{ double value; uint64_t bits; }} both = {{x}};
  return x != x ? 0x{NAN_BITS} : both.bits;
}}"""
_TRAP = 'static void @trap(const char *kind, int line) {{ printf("<trap %s %d>\\n", kind, line); {}; }}'


class Runs:
    """In the lines that it writes, `@` stands for the prefix of global names."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._program = plan, plan.program
        # A lone run can simply end the process at a trap.
        self._uses_longjmp = plan.program.traps and (plan.program.runs > 1 or bool(plan.prefix))

    def helpers(self) -> list[str]:
        specifiers = "static " + f"{UNOPTIMIZED} " * (Spelling.UNOPTIMIZED_SUPPORT in self._plan.choices)
        lines = [specifiers + _BITS] if usage.writes_floats(self._program) else []
        if self._uses_longjmp:
            lines += "static jmp_buf @stop;", _TRAP.format("longjmp(@stop, 1)")
        elif self._program.traps:
            lines.append(_TRAP.format("exit(0)"))
        return self._prefixed(lines)

    def table(self, table: Variable, numbers: Sequence[Number]) -> str:
        """A table is volatile, so that the compiler cannot fold the inputs into the program."""
        types, items = self._plan.types, rows([self._constant(number) for number in numbers], "  ")
        declaration, depth = types.declare(table.type, self._plan.names[table]), types.depth(table)
        return f"static volatile {declaration} = {'{' * depth}{items}{'}' * depth};"

    def _constant(self, number: Number) -> str:
        """In a constant, tcc allows no arithmetic on an infinity, not even a minus sign."""
        if isinstance(number, int):
            return self._plan.arithmetic.literal(number, INT64).code.text
        if math.isfinite(number):
            return repr(number)
        return f"{0.0 if math.isnan(number) else math.copysign(1, number)} / 0.0"

    def main(self) -> list[str]:
        count = self._program.runs
        steps = [f"{self._plan.names[self._program.entry]}({'0' if count == 1 else 'number'});"]
        if self._uses_longjmp:
            steps = [f"if (setjmp(@stop) == 0) {steps[0]}"]
        if count != 1:
            # If a later run crashes, what the earlier ones printed shows which it was.
            steps += ["fflush(stdout);"] * (not self._plan.dialect.is_freestanding)
            loop = f"for (number = 0; number < {count}; number++) {{"
            steps = ["static int number;", loop, *indented(steps), "}"]
        if self._plan.prefix:
            return self._prefixed(["void @main(void) {", *indented(steps), "}"])
        return self._prefixed(["int main(void) {", *indented(steps), "  return 0;", "}"])

    def _prefixed(self, lines: list[str]) -> list[str]:
        return [line.replace("@", self._plan.prefix) for line in lines]
