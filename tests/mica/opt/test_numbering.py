"""Both numbering passes."""

import pytest

from mica.opt.counters import Counter
from mica.opt.gvn import REGISTER_BUDGET
from tests.mica.opt.expectations import expect, opcodes, routine, transforms

NUMBERED = Counter.REDUNDANCIES_NUMBERED

IN_ONE_BLOCK = {
    "a checked add": "x := a + b;\n y := a + b // fires",
    "commuted operands": "x := a * b;\n y := b * a // fires",
    "a mirrored comparison": "write(a < b);\n write(b > a) // fires",
    "a chain": "x := (a + b) * c - 1;\n y := c * (b + a) - 1 // fires 3",
    "literals by value": "x := a * 64;\n y := a * 64 // fires",
    "a division": "x := a div b;\n y := a div b // fires",
    "float literals": "write(f * 1.5);\n write(f + 1.5) // fires",
    "an element's address": "row1[a] := 1;\n row1[a] := 2 // fires",
    "a field's address": "s.y := 1;\n s.y := 2 // fires",
    "a pure call": "x := pure(a); g := 1;\n y := pure(a) // fires",
    "a pure call that may trap": "x := trapping(a);\n y := trapping(a) // fires",
    "a recursive pure call": "x := recursive(a);\n y := recursive(a) // fires",
    "a pure call across a barrier": "x := pure(a); flag := 1;\n y := pure(a) // fires",
    "a readonly call": "x := getG; h := 1;\n y := getG // fires",
    "a readonly call by reference": "x := peek(g); h := 1;\n y := peek(g) // fires",
    "a call given the same array": "x := first(row1);\n y := first(row1) // fires",
}

STAYS = {
    "subtraction commuted": "x := a - b; y := b - a",
    "a comparison commuted": "write(a < b, b < a)",
    "checked and wrapping": "x := a +% b; y := a + b",
    "two widths": "write(int8(a), int16(a), uint8(a))",
    "reassociation": "x := (a + b) + c; y := a + (b + c)",
    "the two zeros": "write(f * 0.0, f * -0.0)",
    "two arms": "if c > 0 then x := a * b else y := a * b",
    "one arm and the merge": "if c > 0 then x := a * b; y := a * b",
    "a float literal in another block": "write(f * 1.5); if a > 0 then write(f + 1.5)",
    "random": "write(random(1000), random(1000))",
    "input": "read(x); read(y)",
    "a call that prints": "x := noisy(a); y := noisy(a)",
    "a call that stores": "x := setG; y := setG",
    "a call that reads a volatile": "x := polls; y := polls",
    "other arguments": "x := pure(a); y := pure(b)",
    "a readonly call over a store": "x := getG; g := a; y := getG",
    "a readonly call over an aliasing store": "x := getG; p := a; y := getG",
    "a readonly call over a store on one arm": "x := peek(q); if a > 0 then p := b; y := peek(q)",
    "a readonly call over a barrier": "x := getG; flag := 1; y := getG",
    "a call given another array": "row2[0] := 5; x := first(row1); y := first(row2)",
    "a call given a changed array": "x := first(row1); row1[0] := a; y := first(row1)",
}


@pytest.mark.parametrize("level", ["O1", "O2"])
@pytest.mark.parametrize("name", IN_ONE_BLOCK)
def test_fires_in_one_block(name, level):
    expect(NUMBERED, routine(IN_ONE_BLOCK[name] + "\n; writeln(x, y)"), level)


@pytest.mark.parametrize("name", STAYS)
def test_stays(name):
    expect(NUMBERED, routine(STAYS[name] + "; writeln(x, y)"))


def test_only_the_global_pass_looks_past_a_block():
    source = routine("x := a * b; if c > 0 then\n writeln(a * b) // fires")
    expect(NUMBERED, source, "O2")
    expect(NUMBERED, source.replace("// fires", ""), "O1")


def test_a_twin_on_an_arm_does_not_hide_a_later_one():
    body = """if c > 0 then write(a * b) else begin write(a * b); if c < -5 then
        write(a * b) // fires
        end; write(a * b); if c = 1 then
        write(a * b) // fires"""
    expect(NUMBERED, routine(body))


def test_a_repeated_load_counts_as_forwarded_whichever_pass_finds_it():
    source = routine("x := g;\n y := g // fires")
    for passes in ("ssa,lvn", "ssa,gvn"):
        expect(Counter.LOADS_FORWARDED, source, passes)
        expect(NUMBERED, source.replace("// fires", ""), passes)


def test_the_repeated_add():
    before = """
        function f(%a: int32, %b: int32): int32
        entry:
          %v1 = add int32 %a, %b
          %v2 = mul int32 %v1, 4
          %v3 = add int32 %a, %b
          %v4 = sub int32 %v3, 1
          write %v2
          return %v4
        function program()
        entry:
          return"""
    after = before.replace("%v3 = add int32 %a, %b", "").replace("%v3", "%v1")
    for name in ("lvn", "gvn"):
        counters = transforms(before, f"{name},dce", after)
        assert (counters[NUMBERED], counters[Counter.DEAD_REMOVED]) == (1, 1)


@pytest.mark.parametrize("level", ["O1", "O2", "O3"])
@pytest.mark.parametrize("where", ["program", "fill"])
def test_the_64_by_64_loop_numbers_its_second_multiply_and_add(where, level):
    loop = """var row, col: int32;
        begin
          for row := 0 to 63 do
            for col := 0 to 63 do
            begin
              a[row * 64 + col] := row + col;
              b[row * 64 + col] := row - col; // fires 2
            end;
          writeln(a[4095], ' ', b[70])
        end"""
    rest = f"{loop}." if where == "program" else f"procedure fill; {loop}; begin fill end."
    optimizer = expect(NUMBERED, f"var a, b: array[0..4095] of int32; {rest}", level, inputs=[""])
    assert [remark.opcode.name for remark in optimizer.remarks if remark.counter is NUMBERED] == [
        "mul",
        "add",
    ]
    assert any(name.endswith("!") for name in opcodes(optimizer, where)) == (level == "O1")


@pytest.mark.parametrize(("live", "cheap"), [(4, "// fires"), (REGISTER_BUDGET, "")])
def test_pressure_declines_only_what_is_cheap_and_cannot_trap(live, cheap):
    names = ", ".join(f"v{number}" for number in range(live))
    source = f"""procedure test; var a, b, {names}: int32;
        begin
          read(a, b, {names}); write(a xor b, a + b, (a or b) *% 3);
          if a > 0 then begin
            write(a xor b); {cheap}
            write(a + b); // fires
            write((a or b) *% 3); // fires {2 if cheap else 1}
          end;
          write({names})
        end;
        begin test end."""
    expect(NUMBERED, source)
