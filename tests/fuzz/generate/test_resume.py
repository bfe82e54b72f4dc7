"""The builder, resumed in a parsed program, and the dry run that follows."""

import pytest

from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.dry_run import OnTrap, dry_run, with_lines
from fuzz.generate.core.points import points_in
from fuzz.generate.core.profile import Profile
from fuzz.generate.grammar.resume import Resumed
from fuzz.subject import Source, Subject
from mica.syntax.parser import parse
from mica.syntax.printer import print_program
from mica.tree import nodes, walk

PARENT = """
const c1 = 4;
var V1: int32; hidden: float64; pair: record a, b: int8 end; list: array[1..4] of int32;
procedure p1(var hidden: int32; e1: uint8);
var i: int32;
begin
  for i := 1 to c1 do hidden := hidden + list[i] + pair.a
end;
var late: int64;
begin read(v1); p1(v1, 2); writeln(v1, late) end.
"""


def test_code_that_is_generated_at_any_point_is_valid_and_uses_what_is_in_scope():
    used = set()
    for seed in range(120):
        program, choices = parse(PARENT), SeededChoices(seed)
        (routine,) = program.routines
        points = [*points_in(routine, routine.body), *points_in(None, program.body)]
        point = points[seed % len(points)]
        b = Resumed(choices, Profile(), program, point)
        point.body[point.index : point.index] = new = b.statement()
        runs = dry_run(program, b.finish(["5 6 7"]), OnTrap.REWRITE)
        subject = Subject.parse(Source(print_program(program), tuple(runs)))
        assert subject.outcomes == tuple(run.outcome for run in with_lines(runs.values()))
        assert runs and not any(outcome.trap for outcome in subject.outcomes)
        names = {each.variable.name for each in walk.expressions_in(new) if isinstance(each, nodes.Name)}
        used |= {(bool(point.routine), name) for name in names}
    assert {(True, "hidden"), (True, "e1"), (True, "list"), (False, "late")} <= used
    assert (True, "late") not in used


@pytest.mark.parametrize(
    ("on_trap", "expected"),
    [
        (OnTrap.REWRITE, {"1": ("101\n2\n", None), "127": ("-29\n-128\n", None)}),
        (OnTrap.KEEP, {"1": ("101\n2\n", None), "127": ("", "overflow")}),
        (OnTrap.DROP, {"1": ("101\n2\n", None)}),
    ],
)
def test_a_dry_run_rewrites_a_trap_or_keeps_it_or_drops_the_input(on_trap, expected):
    program = parse("var x: int8; begin read(x); while x = 0 do; writeln(x + 100); inc(x); writeln(x) end.")
    runs = dry_run(program, ["1", "0", "127"], on_trap, max_steps=100)
    outcomes = {text: run.outcome for text, run in runs.items()}
    assert {text: (each.output, each.trap and each.trap.kind) for text, each in outcomes.items()} == expected
    assert ("+%" in print_program(program)) == (on_trap is OnTrap.REWRITE)
