import pytest

from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, routine, transforms

HOISTED = Counter.INVARIANTS_HOISTED
FOR = "for i := 1 to c and 3 do begin"
WHILE = "while i < c and 3 do begin inc(i);"

FIRES = {
    "a chain that cannot trap": f"{FOR} write(i);\n write((a *% b) xor c) // fires 2\n end",
    "speculated from an arm": f"{FOR} if i = 2 then\n write(a *% b) // fires\n end",
    "with its float literal": f"{FOR}\n write(f * 2.5) // fires\n end",
    "a trap at the top": f"{FOR}\n write(a div b) // fires\n end",
    "two traps in their order": f"{FOR}\n x := a * a; // fires\n y := a div b; // fires\n write(x, y) end",
    "a trap after a store": f"{FOR} g := i;\n write(a div b) // fires\n end",
    "a trap after a quiet branch": f"{FOR} if i = 2 then g := i;\n write(a div b) // fires\n end",
    "a trap in a repeat": "repeat\n write(a div b); // fires\n inc(i) until i > 2",
    "a load": f"{FOR} h := i; write(i);\n write(g) // fires\n end",
    "two fields of a record": "while i <\n s.x do // fires 2\n i := i +% 1 +%\n s.y // fires 2",
    "a check with its load": f"{FOR}\n write(r[a]) // fires 3\n end",
    "a load proved valid outside": f"{FOR} write(i);\n write(r[a and 7]) // fires 3\n end",
    "a load checked before the loop": f"own[a] := 1; {FOR} write(i);\n write(r[a]) // fires 2\n end",
    "a division by a literal": f"{FOR} write(i);\n write(a div 3) // fires\n end",
    "a pure call": f"{FOR} write(i);\n write(pure(a)) // fires\n end",
    "a readonly call": f"{FOR} h := i; write(i);\n write(getG) // fires\n end",
    "a call that may trap, at the top": f"{FOR}\n write(trapping(a)) // fires\n end",
    "a call that may not return, at the top": f"{FOR}\n write(halving(a)) // fires\n end",
    "once through two loops": f"{FOR} for j := 1 to 2 do\n write(a *% b) // fires\n end",
    "out of the inner loop only": f"{FOR} for j := 1 to 2 do\n write(a * i) // fires\n end",
    "a loop inside an irreducible one": """if a > 0 then goto l2;
        l1: for j := 1 to 2 do
          write(a *% b); // fires
        l2: inc(i); if i < 3 then goto l1""",
}

STAYS = {
    "a trap in a loop of no rounds": f"x := c and 3; {WHILE} write(a div b) end",
    "a trap under a guard": f"ok := b <> 0; {FOR} if ok then write(a div b) end",
    "a division proved by its guard": f"ok := b > 0; {FOR} if ok then write(a div b) end",
    "a trap after output": f"{FOR} write(i); write(a div b) end",
    "a trap after a volatile access": f"{FOR} port := i; write(a div b) end",
    "a trap after another": f"{FOR} x := a * i; write(a div b) end",
    "a trap after an exit": f"{FOR} if i = 1 then break; write(a div b) end",
    "a trap after a continue": f"{FOR} if i < 9 then continue; write(a div b) end",
    "a trap after an inner loop": f"{FOR} for j := 1 to i do g := j; write(a div b) end",
    "a trap after a call that prints": f"{FOR} x := noisy(i); write(a div b) end",
    "a trap after a call that may not return": f"{FOR} x := halving(i); write(a div b) end",
    "a call that may trap": f"{FOR} write(i); write(trapping(a)) end",
    "a call that may not return": f"{FOR} write(i); write(halving(a), recursive(a)) end",
    "a call that may take long": f"{FOR} if i = 9 then write(counting(a)) end",
    "impure calls": f"{FOR} write(noisy(a), polls, setG, random(9)) end",
    "a call given a copy": f"{FOR} write(first(row1)) end",
    "a load that the loop writes": f"{FOR} write(g); g := i end",
    "a load written under another name": f"{FOR} write(g, getG); p := i end",
    "a load written by a call": f"{FOR} write(g); x := setG end",
    "a load written in an inner loop": f"{FOR} write(g); for j := 1 to 2 do g := j end",
    "a load across a barrier": f"{FOR} write(g); x := flag end",
    "ordered reads": f"{FOR} write(port, flag) end",
    "an irreducible loop": "if a > 0 then goto l2; l1: write(a *% b); l2: inc(i); if i < 3 then goto l1",
    "a jump into the body": "if a > 0 then goto l2; while i < 3 do begin write(a *% b); l2: inc(i) end",
}


@pytest.mark.parametrize("name", [*FIRES, *STAYS])
def test_invariant(name):
    expect(HOISTED, routine((FIRES | STAYS)[name]))


@pytest.mark.parametrize("index", ["a", "a + 1", "int8(a)"])
def test_a_load_stays_below_the_guard_that_proved_its_index(index):
    body = f"{FOR} if (a >= 0) and (a < 7) then write(r[{index}]) end"
    optimizer = expect(HOISTED, routine(body), "O3", only="load")
    assert optimizer.counters[Counter.BOUNDS_CHECKS_REMOVED] > 1


def test_the_hoisted_multiply_gets_a_preheader():
    before = """
        function f(%one: uint64, %go: boolean): uint64
        entry:
          branch %go, head, none
        head:
          %product = phi uint64 [entry: 1], [body: %more]
          %left = phi uint64 [entry: 10], [body: %fewer]
          %last = eq %left, %one
          branch %last, done, body
        body:
          %more = mul uint64 %product, %left
          %square = mul uint64 %one, %one
          %fewer = sub uint64 %left, %square
          jump head
        done:
          return %product
        none:
          return 0
        function program()
        entry:
          return"""
    square = "%square = mul uint64 %one, %one"
    after = (
        before.replace(square, "")
        .replace("head, none", f"head.entry, none\n head.entry:\n {square}\n jump head")
        .replace("[entry:", "[head.entry:")
    )
    assert transforms(before, "licm", after)[HOISTED] == 1
