import pytest

from mica.explain.effects import effects
from mica.explain.liveness import liveness
from mica.explain.numbering import local_value_numbering
from mica.explain.reader import read_module
from mica.explain.structure import dominators, loops
from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.syntax.parser import parse

PROGRAM = """program p;
type Pair = record x, y: int32 end;
var g, h: int32; byte: int8; port: volatile int32; flag: atomic boolean;
function twice(n: int32): int32; begin twice := n + n end;
function peek: int32; begin peek := g end;
function relay: int32; begin relay := peek end;
function sum(two: Pair): int32; begin sum := two.x + two.y end;
procedure poke; begin g := 1 end;
procedure clear(var n: int32); begin n := 0 end;
procedure test(var v, w: int32);
label 1, 2;
var a, b, c, i: int32; r, s: Pair; row: array[1..3] of int32; f: real;
begin {} end;
begin end."""


def module(statements):
    return lower(parse(PROGRAM.format(statements)))


def rows(report):
    return dict(report.tables)["test"]


def live(statements):
    return {row.block: row for row in rows(liveness(read_module(module(statements))))}


def test_a_variable_that_feeds_itself_is_live_around_the_back_edge():
    blocks = live("a := 0; b := 9; while b > 0 do a := a + 1; c := a")
    assert (blocks["body1"].UEVar, blocks["body1"].VarKill) == (["a"], ["a"])
    assert blocks["body1"].LiveOut == blocks["while1"].LiveIn == blocks["entry"].LiveOut == ["a", "b"]
    assert blocks["entry"].LiveIn == blocks["end1"].LiveOut == []


@pytest.mark.parametrize(
    ("statements", "exposed", "killed"),
    [
        ("a := 1; b := a", "", "a b"),
        ("r.x := 1; row[i] := r.y", "i r", ""),
        ("r := s", "s", "r"),
        ("a := sum(r)", "r", "a"),
        ("a := relay", "g", "a"),
        ("clear(a); poke", "a", ""),
        ("read(a); v := w + port", "port w", "a v"),
    ],
)
def test_uses_and_kills(statements, exposed, killed):
    entry = live(statements)["entry"]
    assert (entry.UEVar, entry.VarKill) == (exposed.split(), killed.split())


def test_a_hidden_global_is_told_from_the_local():
    source = PROGRAM.replace("var a, b", "var g, a, b").format("a := g + peek")
    assert rows(liveness(read_module(lower(parse(source)))))[0].UEVar == ["@g", "g"]


@pytest.mark.parametrize(
    ("statements", "operation", "redundant"),
    [
        ("c := a + b; c := b + a", "add", True),
        ("c := a - b; c := b - a", "sub", False),
        ("c := a + b; c := a +% b", "add", False),
        ("c := a + b; i := a; c := i + b", "add", True),
        ("c := a + b; a := 1; c := a + b", "add", False),
        ("f := 0.0; f := -0.0", "constant", False),
        ("c := row[i]; c := row[i]", "bounds", True),
        ("a := b; b := a", "store", True),
        ("c := g; v := 1; c := g", "load", False),
        ("c := v; g := 1; c := v", "load", False),
        ("c := v; w := 1; c := v", "load", False),
        ("c := v; a := 1; byte := 1; c := v", "load", True),
        ("c := r.x; r.y := 1; c := r.x", "load", True),
        ("c := r.x; r := s; c := r.x", "load", False),
        ("c := row[1]; row[2] := 1; c := row[1]", "load", True),
        ("c := row[1]; row[i] := 1; c := row[1]", "load", False),
        ("c := g; poke; c := g", "load", False),
        ("c := h; poke; c := h", "load", True),
        ("c := a; clear(a); c := a", "load", False),
        ("c := g; flag := true; c := g", "load", False),
        ("c := port; c := port", "volatile_load", False),
        ("c := twice(a); poke; c := twice(a)", "call", True),
        ("c := relay; h := 1; c := relay", "call", True),
        ("c := relay; v := 1; c := relay", "call", False),
        ("c := sum(r); c := sum(s)", "call", False),
        ("c := random(5); c := random(5)", "random", False),
    ],
)
def test_whether_the_last_such_instruction_is_redundant(statements, operation, redundant):
    numbered = rows(local_value_numbering(read_module(module(statements))))
    assert [row for row in numbered if operation in row.instruction.split()][-1].redundant == redundant


def test_a_redundant_instruction_names_its_twin():
    numbered = rows(local_value_numbering(read_module(module("c := a * b; c := b * a"))))
    first, second = (row for row in numbered if " mul " in row.instruction)
    assert second.number == first.number and second.operands == first.operands[::-1]
    assert first.instruction.startswith(f"{second.same_as} =")


def test_a_local_may_be_written_through_a_phi():
    text = """function test()
      slot $a: int8
    entry:
      jump next
    next:
      %p = phi address [entry: $a]
      store $a, 1
      store %p, 2:int8
      %v = load int8 $a
      return"""
    assert not any(row.redundant for row in rows(local_value_numbering(read_module(parse_module(text)))))


def test_dominators():
    table = rows(dominators(module("while a > 0 do begin if b > 0 then a := 1 else a := 2; c := 1 end")))
    assert [(row.block, row.immediate_dominator, row.frontier) for row in table] == [
        ("entry", None, []),
        ("while1", "entry", ["while1"]),
        ("body1", "while1", ["while1"]),
        ("then2", "body1", ["end2"]),
        ("else2", "body1", ["end2"]),
        ("end2", "body1", ["while1"]),
        ("return", "while1", []),
    ]


def test_nested_loops():
    outer, inner = rows(loops(module("for i := 1 to 9 do repeat a := a + 1 until a > i")))
    assert (outer.depth, outer.preheader, outer.exits, outer.irreducible) == (1, "entry", ["return"], False)
    assert (inner.depth, inner.parent) == (2, outer.header)
    assert set(inner.blocks) < set(outer.blocks)


def test_a_loop_with_two_entries():
    [loop] = rows(loops(module("if a > 0 then goto 2; 1: b := 1; 2: if b > c then goto 1")))
    assert loop.irreducible and sorted(loop.entries) == ["label.1", "label.2"] and loop.preheader is None


def test_effects():
    table = {row.name: row for row in effects(module("clear(v); while relay > port do")).rows}
    assert [table[name].effect for name in ("twice", "relay", "poke")] == ["pure", "readonly", "impure"]
    assert (table["test"].reads, table["test"].writes) == (["g"], ["v"])
    assert table["test"].observable and table["test"].may_not_return and not table["test"].may_trap
    assert table["twice"].may_trap
