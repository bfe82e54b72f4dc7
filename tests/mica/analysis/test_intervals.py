"""Interval arithmetic against the folder's, which is tested against the reference."""

import itertools
import random

import pytest

from mica.analysis.conditions import EQUAL, GREATER, LESS
from mica.analysis.intervals import EXACT_RESULT, related
from mica.ir.model import Block, Instruction
from mica.ir.opcodes import ABS, CONVERT, NEG, NOT
from mica.opt.arithmetic import evaluate
from mica.tree.types import INT8, UINT8


def values(span):
    return range(span[0], span[1] + 1)


def random_span(generator, type):
    low = generator.choice([type.low, -4, 0, 5, type.high - 4, generator.randint(type.low, type.high)])
    low = max(low + generator.randrange(-2, 3), type.low)
    return min(low, type.high), min(low + generator.randrange(9), type.high)


@pytest.mark.parametrize("type", [INT8, UINT8], ids=str)
@pytest.mark.parametrize("opcode", EXACT_RESULT, ids=str)
def test_every_result_is_in_the_span(opcode, type):
    generator = random.Random(1)
    arity = 1 if opcode in (ABS, CONVERT, NEG, NOT) else 2
    for _ in range(150):
        spans = [random_span(generator, type) for _ in range(arity)]
        low, high = EXACT_RESULT[opcode](spans[0], spans[-1], type)
        # An unchecked operation that may wrap is given its whole type, whatever the span.
        checked = not (type.low <= low and high <= type.high)
        instruction = Instruction(opcode, type, [], Block("any"), checked=checked)
        for operands in itertools.product(*map(values, spans)):
            result = evaluate(instruction, list(operands))
            assert result is None or low <= result <= high, (spans, operands)


def test_a_relation_keeps_exactly_the_ends_that_can_satisfy_it():
    spans = list(itertools.combinations_with_replacement(range(5), 2))
    for span, other, relation in itertools.product(spans, spans, range(1, 8)):
        kept = [
            x
            for x in values(span)
            if any(relation & (LESS if x < y else GREATER if x > y else EQUAL) for y in values(other))
        ]
        low, high = related(span, relation, other)
        assert (low, high) == (kept[0], kept[-1]) if kept else low > high
