import pytest

from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, opcodes, optimize, routine, transforms

FIRES = {
    "a folded condition": "x := 3;\n if x > 2 then // fires\n write(1) else write(2)",
    "a loop of no rounds": "x := 0;\n for i := 1 to x do write(a div b) // fires",
    "the same test": "if a > b then\n if a > b then write(1) // fires",
    "the same test on the other arm": "if a > b then write(0) else\n if a > b then write(1) // fires",
    "the opposite test": "if a > b then\n if b >= a then write(1) // fires",
    "a boolean negated": "ok := odd(a); if ok then\n if not ok then write(1) // fires",
    "a weaker bound": "if a > 5 then\n if a > 3 then write(1) // fires",
    "another constant": "if a = 3 then\n if a = 4 then write(1) // fires",
    "after an early exit": "if a < 0 then exit;\n if a < 0 then write(1) // fires",
    "inside a loop": "if a > b then for i := 1 to 3 do\n if a > b then write(1) // fires",
    "a true float test": "e := c; if f < e then\n if f >= e then write(1) // fires",
    "not in code that is gone": "x := 0;\n if x = 1 then // fires\n if x = 2 then write(1)",
    "both entries of a cycle": """x := 1;
        if x = 1 then goto l2; // fires
        l1: write(1); l2: write(2);
        if x = 2 then goto l1 // fires""",
}

STAYS = {
    "after the merge": "if a > b then write(1); if a > b then write(2)",
    "a stronger bound": "if a > 3 then if a > 5 then write(1)",
    "one of two ways in": "if (a > b) or (c > 0) then if a > b then write(1)",
    "a false float test, for NaN": "e := c; if f < e then write(0) else if f >= e then write(1)",
    "a changed variable": "if g > 0 then begin p := a; if g > 0 then write(1) end",
    "a volatile": "if port = 0 then if port = 0 then write(1)",
}


@pytest.mark.parametrize("name", [*FIRES, *STAYS])
def test_branch(name):
    expect(Counter.BRANCHES_RESOLVED, routine((FIRES | STAYS)[name]))


def test_each_round_of_o3_resolves_what_the_last_exposed():
    body = """g := 0;
        if g = 1 then g := 7; // fires
        if g = 2 then g := 8; // fires
        if g = 3 then g := 9; // fires
        writeln(g)"""
    assert "branch" not in opcodes(expect(Counter.BRANCHES_RESOLVED, routine(body), "O3"))


def test_an_if_with_nothing_left_in_it_disappears():
    assert "branch" not in opcodes(optimize(routine("if a > b then x := a xor b"), "O3"))


def test_phis_are_repaired_and_straight_lines_merged():
    before = """
        function program()
        entry:
          branch true, yes, no
        yes:
          jump end
        no:
          jump end
        end:
          %x = phi int32 [yes: 1], [no: 2]
          write %x
          return"""
    after = "function program()\n entry:\n write 1:int32\n return"
    assert transforms(before, "branches", after)[Counter.BRANCHES_RESOLVED] == 1


def test_an_endless_loop_of_empty_blocks_stays_endless():
    before = """
        function program()
        entry:
          jump one
        one:
          jump two
        two:
          branch true, one, end
        end:
          return"""
    after = "function program()\n entry:\n jump two\n two:\n jump two"
    transforms(before, "branches,dce,branches,licm,dce", after)
