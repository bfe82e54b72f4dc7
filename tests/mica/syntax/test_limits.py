import random

import pytest

from mica.reference.interpreter import interpret
from mica.syntax.errors import CompileError
from mica.syntax.parser import parse
from mica.syntax.printer import Style, print_program

HEAD = "var i: int32; b: boolean; a: array[0..0] of int32; function f(n: int32): int32; begin end;"


def nested(before, opening, inside, closing="", after=""):
    return lambda depth: f"{HEAD} {before} {opening * depth} {inside} {closing * depth} {after}"


NESTINGS = {
    "parentheses": nested("begin i :=", "1 + (", "i", ")", "end."),
    "negated parentheses": nested("begin i :=", "-(", "i", ")", "end."),
    "prefixes": nested("begin b := not", "not ", "b", "", "end."),
    "indices": nested("begin i :=", "a[", "i", "]", "end."),
    "calls": nested("begin i :=", "f(", "i", ")", "end."),
    "casts": nested("begin i :=", "int8(", "i", ")", "end."),
    "blocks": nested("begin", "begin ", "", "end ", "end."),
    "if": nested("begin", "if b then begin i := 1;", "", "end ", "end."),
    "for": nested("begin", "for i := 1 to 1 do ", "", "", "end."),
    "repeat": nested("begin", "repeat ", "", "until true ", "end."),
    "case": nested("begin", "case i of 0: ", "", "end ", "end."),
    "arrays": nested("var x, y:", "array[1..1] of ", "int8", "", "; begin x := y end."),
    "records": nested("var x:", "record r: ", "int8", "end ", "; begin end."),
    "dimensions": lambda depth: f"var x: array[{', '.join(['1..1'] * depth)}] of int8; begin end.",
    "named types": lambda depth: (
        f"type t0 = int8; {''.join(f't{n + 1} = array[1..1] of t{n};' for n in range(depth))} begin end."
    ),
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting(kind):
    program = parse(NESTINGS[kind](200))
    printed = print_program(program)
    assert print_program(parse(printed)) == printed
    assert interpret(program, "").outcome.ending() == "normal end"
    for depth in 201, 3000:
        with pytest.raises(CompileError, match="nesting limit of 200"):
            parse(NESTINGS[kind](depth))


LINKS = 2000
CHAINS = {
    "sum": f"{HEAD} begin i := 1; write(i{' + i' * (LINKS - 1)}) end.",
    "constant": f"const c = 1{' + 1' * (LINKS - 1)}; begin write(c) end.",
    "or": f"{HEAD} begin if b{' or (i > 0)' * LINKS} or true then write({LINKS}) end.",
    "as": f"begin write({LINKS}{' as int32' * LINKS}) end.",
    "else if": (
        f"label 1; {HEAD} begin i := {LINKS};"
        f" {''.join(f'if i = {n + 1} then goto 1 else ' for n in range(LINKS))} exit; 1: write(i) end."
    ),
    "labels": (
        f"label {', '.join(map(str, range(LINKS)))};"
        f" begin {''.join(f'{n}: ' for n in range(LINKS))} write({LINKS}) end."
    ),
}


@pytest.mark.parametrize("kind", CHAINS)
def test_a_chain_is_not_nesting(kind):
    program = parse(CHAINS[kind])
    for style in None, Style(random.Random(1)), Style(random.Random(3)):
        printed = print_program(program, style)
        assert len(printed) < 20 * len(CHAINS[kind])
        assert interpret(parse(printed), "").outcome.output == str(LINKS)


HALF = "type Half = array[1..128, 1..1024, 1..128] of int64;"


@pytest.mark.parametrize(
    "declarations",
    [
        "var a, b: Half; {} c: boolean;",
        "var a: Half; procedure p; var b: Half; {} c: boolean; begin end;",
        "procedure p(a, b: Half {} ; c: boolean); begin end;",
    ],
)
def test_variables_of_every_kind_count(declarations):
    full = declarations.replace("{} c: boolean;", "").replace("{} ; c: boolean", "")
    assert parse(f"{HALF} {full} procedure q(var r: Half); begin end; begin end.").routines
    with pytest.raises(CompileError, match="'c' takes the program past the limit of 256 MB"):
        parse(f"{HALF} {declarations} begin end.")


@pytest.mark.parametrize(
    "type",
    [
        "array[-9223372036854775808..9223372036854775807] of int8",
        "record a, b, c: Half end",
        "array[1..100000, 1..100000] of record end",
    ],
)
def test_no_type_is_larger_than_all_variables(type):
    with pytest.raises(CompileError, match="limit of 256 MB"):
        parse(f"{HALF} T = {type}; begin end.")


@pytest.mark.parametrize("start", ["1", "$1"])
def test_a_huge_numeral(start):
    with pytest.raises(CompileError, match="above the limit"):
        parse(f"begin write({start}{'0' * 1_000_000}) end.")


def test_leading_zeros_do_not_make_a_numeral_large():
    assert interpret(parse(f"begin write({'0' * 10_000}7) end."), "").outcome.output == "7"
