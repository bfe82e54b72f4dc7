"""The routines that an emitted Pascal program may need, and its runs."""

from collections.abc import Iterable, Sequence

from fuzz.emit import usage
from fuzz.emit.flat import BAD_TOKEN, RANDOM, READ_FLOAT, READ_INTEGER
from fuzz.emit.page import indented
from fuzz.emit.pascal.expressions import number
from fuzz.emit.pascal.types import scalar_name
from fuzz.emit.support import Support
from fuzz.emit.transcript import END, NAN_BITS
from mica.tree.nodes import Number
from mica.tree.types import FLOAT64, INT64, Scalar

_BITS = f"""\
function @bits(x: double): uint64;
begin if IsNan(x) then result := ${NAN_BITS} else move(x, result, 8) end;"""

_RANDOM = """\
var @state: uint64;
function @split_mix(n: int64): int64;
var z: uint64;
begin
  @state := @state + uint64($9E3779B97F4A7C15);
  z := (@state xor (@state shr 30)) * uint64($BF58476D1CE4E5B9);
  z := (z xor (z shr 27)) * uint64($94D049BB133111EB);
  result := int64((z xor (z shr 31)) mod uint64(n));
end;"""


class PascalSupport(Support):
    def routines(self, *, opaque: bool) -> list[str]:
        program, inputs = self._program, self._program.inputs
        lines = ["var @run: int32;"] if self._several_runs else []
        if self._reads:
            lines.append("var @position: int32;")
        if self._reads and self._several_runs:
            starts = _list(map(str, inputs.starts))
            lines.append(f"var @starts: array[1..{inputs.runs + 1}] of int32 = {starts};")
        if READ_INTEGER in program.built_ins:
            lines += self._reader("integer", inputs.integers, INT64)
        if READ_FLOAT in program.built_ins:
            lines += self._reader("float", inputs.floats, FLOAT64)
        if BAD_TOKEN in program.built_ins:
            run = "@run" if self._several_runs else "1"
            lines += [
                f"var @bad_tokens: array[1..{inputs.runs}] of int32 = {_list(map(str, inputs.bad_tokens))};",
                f"function @bad_token: boolean; begin result := @position = @bad_tokens[{run}] end;",
            ]
        if RANDOM in program.built_ins:
            lines.append(_RANDOM)
        if usage.writes_floats(program):
            lines.append(_BITS)
        if opaque:
            lines.append("function @opaque(n: int64): int64; begin result := n end;")
        if self._uses_longjmp:
            lines.append("var @stop: jmp_buf;")
        if program.traps:
            leave = "longjmp(@stop, 1)" if self._uses_longjmp else "halt"
            lines += [
                "procedure @trap(const kind: shortstring; line: int32);",
                f"begin writeln('<trap ', kind, ' ', line, '>'); {leave} end;",
            ]
        return self._prefixed(lines)

    def runs(self, clearing: Sequence[str]) -> list[str]:
        """The statements that make every run. `clearing` sets the program's globals to zero."""
        run = ["@body;", f"writeln('{END}');"] if self._program.inputs.runs else []
        if self._uses_longjmp:
            run = ["if setjmp(@stop) = 0 then begin", *indented(run), "end;"]
        if self._several_runs:
            own = ["@position := 0;"] * self._reads + ["@state := 0;"] * (RANDOM in self._program.built_ins)
            # If a later run hangs, what the earlier ones printed shows which it was.
            steps = indented([*own, *clearing, *run, "flush(output);"])
            run = [f"for @run := 1 to {self._program.inputs.runs} do begin", *steps, "end;"]
        return self._prefixed(indented(run))

    def _reader(self, kind: str, rows: Sequence[Sequence[Number]], type: Scalar) -> list[str]:
        """The table is a variable, whose contents Free Pascal does not assume."""
        size, result = sum(map(len, rows)), scalar_name(type)
        texts = [", ".join(number(value, type) for value in row) for row in rows]
        table, heading = f"var @{kind}s: array[1..{size}] of {result} =", f"function @read_{kind}: {result};"
        if not self._several_runs:
            read = f"if @position <= {size} then result := @{kind}s[@position] else result := 0"
            return [f"{table} ({texts[0]});", heading, f"begin inc(@position); {read} end;"]
        return [
            f"{table} (",
            *[f"  {row}," for row in texts[:-1]],
            f"  {texts[-1]});",
            heading,
            "begin",
            "  inc(@position);",
            "  if @starts[@run] + @position > @starts[@run + 1] then result := 0",
            f"  else result := @{kind}s[@starts[@run] + @position]",
            "end;",
        ]


def _list(items: Iterable[str]) -> str:
    return f"({', '.join(items)})"
