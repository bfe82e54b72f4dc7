import pytest

from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, opcodes, routine

FIRES = {
    "down to its one use": "x := a *% b; // fires\n if c > 0 then write(x)",
    "a chain": "x := (a *% b) xor c; // fires 2\n if c > 0 then write(x)",
    "with its float literal": "write(f); e := f * 2.5; // fires\n if c > 0 then write(e)",
    "a pure call": "x := pure(a); // fires\n if c > 0 then write(x)",
    "to the edge of a phi": "x := a *% b; // fires\n if c > 0 then y := x else write(0); write(y)",
    "down out of a loop": "for i := 1 to 3 do\n x := i *% a; // fires\n write(x)",
    "up out of a loop": "for i := 1 to 3 do\n write(a *% b) // fires",
    "up out of an irreducible loop": """if a > 0 then goto l2;
        l1: write(a *% b); // fires
        l2: inc(i); if i < 3 then goto l1""",
    "a guarded division, down": "if b > 0 then begin\n x := a div b; // fires\n if c > 0 then write(x) end",
}

STAYS = {
    "used on both arms": "x := a *% b; if c > 0 then write(x) else write(x, 1)",
    "never into a loop": "x := a *% b; for i := 1 to 3 do write(x)",
    "a trap": "x := a * b; if c > 0 then write(x)",
    "a trap in a loop of no rounds": "while i < c do begin write(a div b); i := c end",
    "a guarded division, up": "ok := b > 0; write(ok); for i := 1 to 3 do if ok then write(a div b)",
    "a load": "x := g; g := 1; if c > 0 then write(x)",
    "a volatile read": "x := port; if c > 0 then write(x)",
    "calls with effects": "x := getG; y := trapping(a); j := noisy(a); if c > 0 then write(x, y, j)",
    "a call given a copy": "x := first(row1); y := first(row2); if c > 0 then write(x)",
}


@pytest.mark.parametrize("name", [*FIRES, *STAYS])
def test_motion(name):
    expect(Counter.VALUES_MOVED, routine((FIRES | STAYS)[name]), "ssa,bounds,dce,gcm")


def test_a_float_literal_moves_as_an_operand():
    optimizer = expect(Counter.VALUES_MOVED, routine(FIRES["with its float literal"]), "O3")
    assert "constant" not in opcodes(optimizer)
