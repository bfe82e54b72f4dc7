"""A correct pass that Mica does not have gives no finding, from the derived minimums or from --against."""

from dataclasses import replace

import pytest

from fuzz.failure import Cell
from fuzz.subject import Source, Subject
from fuzz.targets.mica.ir_interpreter import interpret_ir
from fuzz.targets.mica.leftovers.measures import gains, left_in, losses
from fuzz.targets.mica.leftovers.originals import Originals
from fuzz.targets.mica.minimums.check import check_minimums
from mica.analysis.owner import Change
from mica.ir import opcodes
from mica.ir.lower import lower
from mica.ir.model import Instruction, Literal
from mica.opt import edits
from mica.opt.pipeline import LEVELS, PASSES, Optimizer, Pass
from mica.syntax.parser import parse
from mica.tree.types import INT32, UINT32, UINT64


def without_divider(division):
    """Yields the instructions that halve an int32, or that divide a uint32 by 3, 5 or 16."""
    value, divisor = division.operands[0], division.operands[1].value

    def step(opcode, type, *operands):
        operands = [Literal(type, each) if isinstance(each, int) else each for each in operands]
        return Instruction(opcode, type, operands, division.block, division.line)

    if (division.type, divisor) == (INT32, 2):
        yield (sign := step(opcodes.SHR, INT32, value, 31))
        yield (rounding := step(opcodes.AND, INT32, sign, 1))
        yield (rounded := step(opcodes.ADD, INT32, value, rounding))
        yield step(opcodes.SHR, INT32, rounded, 1)
    elif (division.type, divisor) == (UINT32, 16):
        yield step(opcodes.SHR, UINT32, value, 4)
    elif division.type is UINT32 and divisor in (3, 5):
        factor, shift = {3: (0xAAAAAAAB, 33), 5: (0xCCCCCCCD, 34)}[divisor]
        yield (wide := step(opcodes.CONVERT, UINT64, value))
        yield (product := step(opcodes.MUL, UINT64, wide, factor))
        yield (high := step(opcodes.SHR, UINT64, product, shift))
        yield step(opcodes.CONVERT, UINT32, high)


def reduce_divisions(function, _analyses, _log):
    results = {}
    for block in function.blocks:
        for each in block.instructions[:]:
            by_literal = each.opcode is opcodes.DIV and type(each.operands[1]) is Literal
            if by_literal and not each.retired and (steps := list(without_divider(each))):
                at = block.instructions.index(each)
                block.instructions[at:at] = steps
                results[each] = steps[-1]
    return edits.replace(function, results)


@pytest.fixture(autouse=True)
def new_pass(monkeypatch):
    monkeypatch.setitem(PASSES, "divisions", Pass(reduce_divisions, Change.VALUES))


def optimized(statements, *added):
    """Returns the broken rules and what is left, after O2 and the added passes. The code must be right."""
    text = f"var a, i: int32; u: uint32;\nbegin\nread(a, u);\n{statements}\nend."
    subject = Subject.parse(Source(text, ("-7 4294967295", "9 14")))
    originals = Originals(module := lower(parse(text)))
    (optimizer := Optimizer(module, verify_each=True)).run([*LEVELS["O2"], *added, "dce"])
    assert tuple(interpret_ir(module, each, 1000) for each in subject.inputs) == subject.outcomes
    inventory = originals.inventory(module, optimizer.remarks)
    broken = check_minimums(subject, {Cell("mica", "x86", "O2"): inventory}).mismatches
    return {each.detail for each in broken}, left_in(module)


@pytest.mark.parametrize(
    ("statements", "owing", "rule"),
    [
        ("write(a div (1 + 1))", "fold", "constants_folded"),
        ("write(a + a, (a + a) div 2)", "gvn", "redundancies_numbered"),
        ("for i := 1 to 3 do\nwrite(a + 5, i div 2)", "licm", "invariants_hoisted"),
    ],
)
def test_a_new_instruction_is_not_taken_for_the_one_that_had_to_go(monkeypatch, statements, owing, rule):
    assert optimized(statements, "divisions")[0] == set()
    monkeypatch.setitem(PASSES, owing, replace(PASSES[owing], run=lambda *_: Change.NOTHING))
    assert optimized(statements, "divisions")[0] == {rule}


@pytest.mark.parametrize("statements", ["write(u div 3)", "write(a div 2)", "write(u div 5, u * u)"])
def test_quicker_operations_for_a_division_are_neither_a_loss_nor_a_gain(statements):
    old, new = optimized(statements)[1], optimized(statements, "divisions")[1]
    assert old != new
    assert [losses(new, old), gains(new, old), losses(old, new), gains(old, new)] == [[], [], [], []]


def test_one_shift_for_a_division_is_a_gain_and_its_return_is_a_loss():
    old, new = optimized("write(u div 16)")[1], optimized("write(u div 16)", "divisions")[1]
    assert (losses(new, old), gains(new, old), losses(old, new)) == ([], *[["slow_operations"]] * 2)
