import pytest

from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, routine, transforms

FIRES = {
    "load to load": "x := g;\n y := g; // fires",
    "store to load": "g := a;\n writeln(g) // fires",
    "a float literal": "real1 := 1.5; if a > 0 then\n writeln(real1) // fires",
    "into both arms": "g := a; if b > 0 then\n write(g) // fires\n else write(-g) // fires",
    "past a branch": "x := g; if a > 0 then h := 1;\n writeln(g) // fires",
    "past a loop": "x := g; for i := 1 to 3 do h := i;\n writeln(g) // fires",
    "into a loop": "x := g; for i := 1 to 3 do\n h := g // fires",
    "within a loop that writes": "for i := 1 to 3 do begin g := i;\n write(g) // fires\n end",
    "past another field": "x := point1.x; point1.y := a;\n writeln(point1.x) // fires",
    "past another field of a parameter": "x := s.x; t.y := a;\n writeln(s.x) // fires",
    "past another constant index": "x := row1[1]; row1[2] := a;\n writeln(row1[1]) // fires",
    "past another array": "x := row1[a and 7]; row2[b and 7] := a;\n writeln(row1[a and 7]) // fires",
    "through an equal address": "row1[a + b] := c;\n writeln(row1[b + a]) // fires",
    "through a loaded index": "x := row1[g and 7];\n writeln(row1[g and 7]) // fires 2",
    "through a pure call": "x := row1[pure(a)];\n writeln(row1[pure(a)]) // fires",
    "past a parameter of another type": "write(wide); p := a;\n writeln(wide) // fires",
    "a local array past a parameter": "own[1] := a; p := b; r[1] := c;\n writeln(own[1]) // fires",
    "past calls that do not write it": "x := h; y := pure(a) +% getG +% setG +% noisy(a);\n y := h // fires",
    "past a call that writes another field": "x := point1.y; setX;\n writeln(point1.y) // fires",
    "past a call given another variable": "x := g; poke(h);\n writeln(g) // fires",
    "past a call given a copy": "x := row1[0]; y := first(row1);\n writeln(row1[0]) // fires",
    "past a volatile access": "x := g; port := 1; y := polls;\n writeln(g) // fires",
    "a local past a barrier": "own[1] := a; flag := 1; fence;\n writeln(own[1]) // fires",
}

STAYS = {
    "one arm never serves the merge": "if a > 0 then x := g; writeln(g)",
    "nor do both": "if a > 0 then g := 1 else g := 2; writeln(g)",
    "a store on one arm": "x := g; if a > 0 then g := 1; writeln(g)",
    "a store later in the loop": "x := g; for i := 1 to 3 do begin write(g); g := i end",
    "a store in an irreducible loop": """x := g; if a > 0 then goto l2;
        l1: write(g); l2: inc(i); if i = 2 then g := 5; if i < 4 then goto l1""",
    "two parameters": "x := p; q := a; writeln(p)",
    "a parameter and a global": "x := g; p := a; writeln(g)",
    "a global and a parameter": "x := p; g := a; writeln(p)",
    "a parameter inside an array": "x := r[3]; p := a; writeln(r[3])",
    "an array around a parameter": "x := p; r[3] := a; writeln(p)",
    "a parameter inside a record": "x := point1.y; q := a; writeln(point1.y)",
    "an unknown index": "x := row1[3]; row1[a and 7] := b; writeln(row1[3])",
    "a constant index": "x := row1[a and 7]; row1[3] := b; writeln(row1[a and 7])",
    "a whole record": "point1.x := a; point1 := point2; writeln(point1.x)",
    "a whole array around a parameter": "x := p; row1 := row2; writeln(p)",
    "a call that writes it": "x := g; y := setG; writeln(g)",
    "a call that writes it under another name": "x := p; y := setG; writeln(p)",
    "a call that writes its argument": "own[1] := a; poke(own[1]); writeln(own[1])",
    "volatile accesses": "port := a; writeln(port, port)",
    "atomic accesses": "flag := a; writeln(flag, flag)",
    "a global across an atomic load": "x := g; y := flag; writeln(g)",
    "a parameter across an atomic store": "p := a; flag := 1; writeln(p)",
    "a barrier inside a callee": "g := a; fence; writeln(g)",
}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name):
    expect(Counter.LOADS_FORWARDED, routine(FIRES[name]), "ssa,forward")


@pytest.mark.parametrize("name", STAYS)
def test_stays(name):
    expect(Counter.LOADS_FORWARDED, routine(STAYS[name]), "O3")


def test_an_index_that_folding_makes_constant_tells_places_apart():
    body = "x := row1[0]; row1[8 - 1] := a;\n writeln(row1[0]) // fires"
    expect(Counter.LOADS_FORWARDED, routine(body))


LOAD_STORE_LOAD = """
    function f(%p: var int32, %q: var OTHER): int32
    entry:
      %v1 = load int32 %p
      store %q, 7
      REST
    function program()
    entry:
      return"""


@pytest.mark.parametrize(("other", "rest"), [("int32", None), ("int64", "return %v1")])
def test_load_store_load_needs_places_that_cannot_alias(other, rest):
    text = LOAD_STORE_LOAD.replace("OTHER", other)
    before = text.replace("REST", "%v2 = load int32 %p\n return %v2")
    after = text.replace("REST", rest) if rest else before.replace("%v1 = load int32 %p", "")
    assert transforms(before, "forward,dce", after)[Counter.LOADS_FORWARDED] == bool(rest)


def test_an_address_that_a_phi_chose_may_be_anything():
    text = """
        global @g: int32
        function program()
          slot $x: int32
        entry:
          %n = read int32
          %c = gt %n, 0
          branch %c, other, end
        other:
          jump end
        end:
          %p = phi address [entry: @g], [other: $x]
          store $x, 1
          store %p, 2
          %v = load int32 $x
          write %v
          return"""
    transforms(text, "ssa,forward,dce", text)
