"""Each pass, alone, must propose the text that it exists for."""

from itertools import chain

import pytest

from fuzz.edit.edit import Edit
from fuzz.generate import generate
from fuzz.shrink.candidates.apply import apply_edit
from fuzz.shrink.candidates.view import View
from fuzz.shrink.passes import (
    control,
    expressions,
    inputs,
    routines,
    schedule,
    state,
    statements,
    types,
    variables,
    vectors,
)
from fuzz.subject import CORPUS_STEPS, FUZZING_STEPS, Source, Subject
from mica.syntax.lexer import scan

SCHEDULED = list(dict.fromkeys(chain(schedule.OPENING, *schedule.TIERS, schedule.FINISH, [variables.rename])))


def view_of(text, given=("",), passes=(), steps=FUZZING_STEPS):
    return View(Subject.parse(Source(text, given, passes), steps), steps)


def proposed(view, propose):
    for proposal in propose(view):
        edits = [Edit.merged(proposal), *proposal] if isinstance(proposal, list) else [proposal]
        for edit in edits:
            source, _ = apply_edit(view, edit)
            if source:
                yield source


def case(propose, before, after, given="", then=None):
    return pytest.param(propose, before, after, given, given if then is None else then, id=propose.__name__)


CASES = [
    case(
        statements.write_operands,
        "var a, b: int8; begin write(a - (b xor 3 - a)) end.",
        "var a, b: int8; begin write(a, b, a) end.",
    ),
    case(
        state.read_together,
        "var a, b: int8; begin a := 4; b := a; write(a, b) end.",
        "var a, b: int8; begin read(a, b); write(a, b) end.",
        then="4 4",
    ),
    case(
        expressions.regroup,
        "var a, b: int8; begin write(a - (b + 1)) end.",
        "var a, b: int8; begin write(a - b + 1) end.",
    ),
    case(
        expressions.plain_operators,
        "var a: int8; begin write(a xor 1, a xor 1) end.",
        "var a: int8; begin write(a + 1, a + 1) end.",
    ),
    case(
        routines.promote_locals,
        "procedure f; var a, b: int8; begin a := 1; read(b); write(a, b) end; begin end.",
        "procedure f(b, a: int8); begin write(a, b) end; begin end.",
    ),
    case(
        statements.remove_unexecuted,
        "var a: int8; procedure f; begin a := 1 end; begin if a > 0 then f; write(2) end.",
        "var a: int8; begin if a > 0 then; write(2) end.",
    ),
    case(
        statements.remove_needless,
        "var a, b: int8; begin a := 1; b := 5; a := 2; if b > 0 then b := 0; write(a) end.",
        "var a: int8; begin a := 2; write(a) end.",
    ),
    case(
        statements.remove_statements,
        "var a, b, i: int8; begin for i := 1 to 2 do begin read(a); read(b) end; write(b) end.",
        "var b, i: int8; begin for i := 1 to 2 do read(b); write(b) end.",
        "1 2 3 4 5",
        "2 4",
    ),
    case(
        statements.remove_items,
        "var a, b: int8; begin read(a, b); write(b) end.",
        "var b: int8; begin read(b); write(b) end.",
        "7 8",
        "8",
    ),
    case(
        statements.remove_statements,
        "label L; begin goto L; write(1); L: write(2) end.",
        "begin write(1); write(2) end.",
    ),
    case(
        statements.write_directly,
        "var a: int8; begin if a < 3 then a := 1; write(a) end.",
        "var a: int8; begin write(a < 3) end.",
    ),
    case(control.flatten, "begin while true do begin write(1); break end end.", "begin write(1) end."),
    case(
        control.simplify,
        "var a: int8; begin case a of -3..3: write(1) end end.",
        "var a: int8; begin if a = 0 then write(1) end.",
    ),
    case(
        control.simplify,
        "var a: int8; label L; begin L: inc(a); if a < 3 then goto L end.",
        "var a: int8; begin repeat inc(a) until a >= 3 end.",
    ),
    case(
        expressions.replace_duplicates,
        "var a: int8; begin write(a * (a + 1), a *% (a + 1)) end.",
        "var a: int8; begin write(a * a, a *% a) end.",
    ),
    case(
        expressions.replace_duplicates,
        "var a: real; begin write(sqrt(a - 1) < 1) end.",
        "begin write(0 / 0 < 1) end.",
    ),
    case(expressions.narrow_literals, "begin write($FFFF0, $FFFF0) end.", "begin write(65536, 65536) end."),
    case(
        state.read_instead,
        "var a, b: int8; begin read(b); a := b * 2; read(b); write(a, b) end.",
        "var a, b: int8; begin read(b); read(a); read(b); write(a, b) end.",
        "4 5",
        "4 8 5",
    ),
    case(
        state.cut_prefix,
        "var v: array[1..3] of int8; i: int8; begin for i := 1 to 3 do v[i] := 2 * i; write(v[i]) end.",
        "var v: array[1..3] of int8; i: int8; begin read(v[3], i); write(v[i]) end.",
        then="6 3",
    ),
    case(
        state.enter_routine,
        "function f(n: int8): int8; begin exit(n + n) end; begin if f(9) > 0 then end.",
        "var n: int8; begin read(n); write(n + n); exit end.",
        then="9",
    ),
    case(
        routines.inline,
        "function f(n: int8): int8; begin f := n * n end; begin write(f(2), f(3)) end.",
        "begin write(2 * 2, 3 * 3) end.",
    ),
    case(
        routines.inline,
        "var a: int8; procedure f(var p: int8; a: int8); begin p := a end; begin f(a, 3) end.",
        "var a, v1: int8; begin v1 := 3; a := v1 end.",
    ),
    case(
        routines.remove_parameters,
        "procedure f(m, n: int8); begin write(n) end; begin f(1, 2) end.",
        "procedure f(n: int8); begin write(n) end; begin f(2) end.",
    ),
    case(
        types.collapse,
        "type T = array[0..1, 0..1] of int8; var a: T; begin a[0, 1] := 1 end.",
        "var a: array[0..1] of int8; begin a[1] := 1 end.",
    ),
    case(
        types.remove_fields,
        "type T = record x: int8; y: real end; var a: T; begin a.x := 1 end.",
        "type T = record x: int8 end; var a: T; begin a.x := 1 end.",
    ),
    case(types.write_out_names, "const K = 2 + 3; begin write(-K) end.", "begin write(-5) end."),
    case(
        types.simplify,
        "var a: array[5..90] of int8; begin a[7] := a[50] end.",
        "var a: array[0..1] of int8; begin a[0] := a[1] end.",
    ),
    case(
        types.simplify,
        "var a: array[$7FFFFFFFFFFFFFF0..$7FFFFFFFFFFFFFFF] of int8; begin a[$7FFFFFFFFFFFFFF5] := 1 end.",
        "var a: array[0..15] of int8; begin a[5] := 1 end.",
    ),
    case(
        types.simplify,
        "var a: array[$7FFFFFFFFFFFFFF0..$7FFFFFFFFFFFFFFF] of int8; begin a[-100] := 1 end.",
        "var a: array[0..15] of int8; begin a[-100] := 1 end.",
    ),
    case(
        variables.substitute,
        "var a, b: int8; begin b := a + 1; write(b, b) end.",
        "var a: int8; begin write(a + 1, a + 1) end.",
    ),
    case(variables.merge, "var a, b: int8; begin write(a + b) end.", "var a: int8; begin write(a + a) end."),
    case(
        variables.move,
        "var a: int8; procedure f; var b: int8; begin b := a end; begin f end.",
        "var a, b: int8; procedure f; begin b := a end; begin f end.",
    ),
    case(variables.drop_orderings, "var a: atomic int8; begin a := 1 end.", "var a: int8; begin a := 1 end."),
    case(
        variables.rename,
        "type P = record q: int8 end; var b: P; procedure a(f: int8); begin b.q := f end; begin a(1) end.",
        "type T = record x: int8 end; var a: T; procedure f(b: int8); begin a.x := b end; begin f(1) end.",
    ),
    case(
        inputs.narrow_inputs,
        "var a: int8; begin read(a) end.",
        "var a: int8; begin read(a) end.",
        "99 5",
        "1",
    ),
    case(variables.remove_unused, "var a, b: int8; begin write(a) end.", "var a: int8; begin write(a) end."),
    case(variables.remove_unused, "program p; begin end.", "begin end."),
    case(
        control.halve_nesting,
        f"begin {'if true then ' * 15} write(1) end.",
        f"begin {'if true then ' * 7} write(1) end.",
    ),
    case(
        statements.remove_output, "var a: int8; begin a := 1; write(a) end.", "var a: int8; begin a := 1 end."
    ),
    case(
        statements.remove_calls,
        "function f: int8; begin exit(1) end; begin write(f + 1) end.",
        "function f: int8; begin exit(1) end; begin end.",
    ),
    case(statements.join_neighbours, "begin write(1); write(2) end.", "begin write(1, 2) end."),
    case(statements.plain_spelling, "begin writeln(1) end.", "begin write(1) end."),
    case(
        expressions.replace_singly,
        "var a: int8; begin write(a + 1, a + 1) end.",
        "var a: int8; begin write(a + 1, a) end.",
    ),
    case(
        state.read_subexpressions,
        "var a: int64; begin write((a + 3) * (a + 3)) end.",
        "var v: int64; begin read(v); write(v * v) end.",
        then="3",
    ),
    case(
        state.enter_block,
        "var i: int8; begin for i := 1 to 3 do write(i) end.",
        "var i: int8; begin read(i); write(i) end.",
        then="3",
    ),
    case(
        routines.simplify_signatures,
        "function f(n: int8): int8; begin f := n end; begin write(f(2)) end.",
        "procedure f(n: int8); begin write(n) end; begin f(2) end.",
    ),
    case(
        types.unify,
        "var a: int8; b: int32; begin write(a, b) end.",
        "var a, b: int32; begin write(a, b) end.",
    ),
    case(
        expressions.hoist_into_output,
        "var a: int16x4; begin write(a[1] < 0, -a) end.",
        "var a: int16x4; begin write(a[1] < 0, a) end.",
    ),
    case(
        vectors.replace_by_part,
        "var a, b: int16x4; begin write(-(a xor b)) end.",
        "var b: int16x4; begin write(b) end.",
    ),
    case(
        vectors.make_splats,
        "var a: int16x4; begin write(a xor int16x4(1, 2, 3, 4)) end.",
        "var a: int16x4; begin write(a xor int16x4(2)) end.",
    ),
    case(
        vectors.halve_lanes,
        "var a: int16x8; begin read(a); write(a) end.",
        "var a: int16x4; begin read(a); write(a) end.",
        given="1 2 3 4 5 6 7 8",
        then="5 6 7 8",
    ),
    case(
        vectors.zero_lanes,
        "var a: int16x4; begin read(a); write(a) end.",
        "var a: int16x4; begin read(a); write(a) end.",
        given="1 2 3 4",
        then="0 0 3 4",
    ),
]
BESIDE_THE_TEXT = [
    (inputs.keep_one_input, ("2",), ("fold", "dce")),
    (inputs.drop_inputs, ("1", "3"), ("fold", "dce")),
    (inputs.drop_passes, ("1", "2", "3"), ("dce",)),
]


@pytest.mark.parametrize(("propose", "before", "after", "given", "then"), CASES)
def test_a_pass_proposes(propose, before, after, given, then):
    found = [(scan(source.text)[0], source.inputs) for source in proposed(view_of(before, (given,)), propose)]
    assert (scan(after)[0], (then,)) in found


@pytest.mark.parametrize(("propose", "given", "passes"), BESIDE_THE_TEXT)
def test_a_pass_drops_inputs_or_passes(propose, given, passes):
    view = view_of("var a: int8; begin read(a) end.", ("1", "2", "3"), ("fold", "dce"))
    assert (given, passes) in [(source.inputs, source.passes) for source in proposed(view, propose)]


@pytest.mark.parametrize(("rounds", "bounds"), [(500, set()), (25_000, {"2", "100"})])
def test_only_a_long_run_has_its_bounds_cut(rounds, bounds):
    view = view_of(f"var i: int32; begin for i := 1 to {rounds} do end.", steps=CORPUS_STEPS)
    texts = [scan(source.text)[0] for source in proposed(view, expressions.shorten_long_runs)]
    assert {words[words.index("to") + 1] for words in texts} == bounds


def test_every_scheduled_pass_has_a_case_here():
    tested = {each.values[0] for each in CASES} | {propose for propose, *_ in BESIDE_THE_TEXT}
    assert tested | {expressions.shorten_long_runs} == set(SCHEDULED)


@pytest.mark.parametrize("seed", range(20))
def test_the_empty_edit_changes_nothing(seed):
    sample = generate(seed)
    source, _ = apply_edit(view_of(sample.text, sample.inputs), Edit())
    again = Subject.parse(source)
    assert source.inputs == sample.inputs
    assert [outcome.transcript() for outcome in again.outcomes] == [
        outcome.transcript() for outcome in sample.outcomes
    ]


@pytest.mark.parametrize("seed", range(3))
def test_no_pass_crashes_on_a_whole_program_or_changes_it(seed):
    sample = generate(seed)
    view = view_of(sample.text, sample.inputs[:2])
    untouched = apply_edit(view, Edit())[0]
    for propose in SCHEDULED:
        next(proposed(view, propose), None)
    assert apply_edit(view, Edit())[0] == untouched
