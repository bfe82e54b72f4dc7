import itertools

import pytest

from mica.ir.lower import lower
from mica.ir.model import Literal
from mica.ir.opcodes import WRITE
from mica.opt.counters import Counter
from mica.opt.pipeline import LEVELS, Optimizer
from mica.reference.interpreter import interpret
from mica.syntax.parser import parse
from mica.tree.types import BOOLEAN, INTEGERS
from tests.mica.opt.expectations import expect, opcodes, optimize, routine

IDENTITIES = [
    *("a + 0", "0 + a", "a - 0", "a * 1", "0 * a", "a div 1", "a mod 1", "a mod -1", "a - a", "a xor a"),
    *("a and a", "a or a", "a and 0", "a and -1", "a or 0", "a or -1", "a shl 0", "a shr 0", "not not a"),
    *("a = a", "a < a", "(a > b) = true", "f * 1.0", "f / 1.0", "f - 0.0", "f + -0.0", "int32(int64(a))"),
]
NO_IDENTITIES = [
    *("0 - a", "1 div a", "a div a", "a div -1", "0 shl a", "(a + 1) - 1", "(a + 1) + 2", "int32(int8(a))"),
    *("f + 0.0", "0.0 - f", "f * 0.0", "f - f", "f / f", "f = f", "f <= f", "(f + 1.0) + 2.0"),
]


@pytest.mark.parametrize("expression", IDENTITIES)
def test_identity(expression):
    expect(Counter.CONSTANTS_FOLDED, routine(f"writeln({expression}) // fires"), "O1")


@pytest.mark.parametrize("expression", NO_IDENTITIES)
def test_no_identity(expression):
    expect(
        Counter.CONSTANTS_FOLDED, routine(f"writeln({expression})"), "O1", inputs=["0 -1 0", "0 0 0", "3 1 2"]
    )


def test_constants_flow_through_variables_and_phis():
    body = "if a > 0 then x := 6 else x := 6; y := x * 7; writeln(y + 1)"
    assert not {"phi", "mul!", "add!"} & set(opcodes(optimize(routine(body), "O1")))


def test_a_product_with_zero_keeps_its_volatile_read_and_its_trap():
    left = opcodes(optimize(routine("writeln(port * 0, (a div b) * 0)"), "O3"))
    assert {"volatile_load", "div!"} <= set(left)
    assert "mul!" not in left


def folds_as_the_reference_computes(type_name, values, expressions):
    """Each expression is a routine. It must fold to what the reference prints, or stay if that traps."""
    for expression in expressions:
        pairs = itertools.product(values, values if "y" in expression else values[:1])
        routines = [
            f"procedure p{n}; var x, y: {type_name}; begin x := {x}; y := {y}; write({expression}) end;"
            for n, (x, y) in enumerate(pairs)
        ]
        arms = "; ".join(f"{n}: p{n}" for n in range(len(routines)))
        program = parse(f"var n: int32; {' '.join(routines)} begin read(n); case n of {arms} end end.")
        optimizer = Optimizer(lower(program))
        optimizer.run(LEVELS["O1"])
        for n, function in enumerate(optimizer.module.functions[:-1]):
            outcome = interpret(program, str(n)).outcome
            (value,) = [each.operands[0] for each in function.blocks[0].instructions if each.opcode is WRITE]
            assert isinstance(value, Literal) == (outcome.trap is None), routines[n]
            if not outcome.trap:
                text = str(bool(value.value)).upper() if value.type is BOOLEAN else repr(value.value)
                assert text == outcome.output, routines[n]


@pytest.mark.parametrize("type", INTEGERS, ids=str)
def test_integer_constants_at_the_boundaries(type):
    values = [type.low, -1 if type.signed else 2, type.bits, type.high, *([0] if type.signed else [])]
    binary = ["+", "-", "*", "+%", "-%", "*%", "div", "mod", "xor", "shl", "shr", "<"]
    unary = ["-x", "not x", "abs(x)", "int8(x)", "uint32(x)", "x as int16", "float64(x)"]
    folds_as_the_reference_computes(type.name, values, [f"x {each} y" for each in binary] + unary)


def test_float_constants_at_the_boundaries():
    values = ["0.0", "-0.0", "2.5", "-1e308", "9223372036854775808.0", "1.0 / 0.0", "0.0 / 0.0"]
    binary = ["+", "-", "*", "/", "=", "<>", "<", ">="]
    unary = ["-x", "abs(x)", "sqrt(x)", "trunc(x)", "round(x)", "trunc(-x)"]
    folds_as_the_reference_computes("float64", values, [f"x {each} y" for each in binary] + unary)
