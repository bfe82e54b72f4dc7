"""The table of operators: its facts agree with the reference, and each generator draws from it."""

from itertools import product

import pytest

from fuzz.edit.build import binary, to
from fuzz.generate import generate
from fuzz.generate.core.grammar import PRODUCTIONS
from fuzz.generate.core.profile import Profile
from mica.outcome import TrapKind
from mica.reference.evaluator import Trapped, evaluate_constant
from mica.tree import nodes, walk
from mica.tree.operators import Function, Operator, Sort
from mica.tree.types import INT8

VALUES = (-128, -127, -2, -1, 0, 1, 2, 7, 8, 127)
EXCEPTIONS = {
    "grammar": set(),
    "kernels": {"PLUS", "RANDOM"},
}
"""The rows that a generator leaves out on purpose. Any other row that it never writes fails the test."""


def result(operator, left, right):
    try:
        return evaluate_constant(binary(to(INT8, left), operator, to(INT8, right)))
    except Trapped as trapped:
        return trapped.kind


@pytest.mark.parametrize("operator", [each for each in Operator if Sort.INTEGERS in each.takes])
def test_a_rows_facts_are_what_the_reference_computes(operator):
    results = {pair: result(operator, *pair) for pair in product(VALUES, repeat=2)}
    assert {each for each in results.values() if isinstance(each, TrapKind)} == set(operator.traps)
    assert operator.commutes == all(results[left, right] == results[right, left] for left, right in results)
    for (left, right), value in results.items():
        assert not operator.swapped or result(operator.swapped, right, left) == value
        assert not operator.negated or result(operator.negated, left, right) == 1 - value
        assert not operator.wrapping or value in (TrapKind.OVERFLOW, result(operator.wrapping, left, right))


@pytest.mark.parametrize("generator", EXCEPTIONS)
def test_every_operator_is_generated_at_every_sort_that_it_takes(generator):
    of_kernels = generator == "kernels"
    sorts = (Sort.INTEGERS, Sort.FLOATS) if of_kernels else Sort
    rows = [each for each in (*Operator, *Function) if each.name not in EXCEPTIONS[generator]]
    missing = {(row.name, sort) for row in rows for sort in sorts if sort in row.takes}
    # Idioms are written by hand, and must not be what supplies an operator.
    weights = tuple((name, 0) for name in PRODUCTIONS if "idiom" in name)
    profile = Profile(swarm=False, weights=weights, always=("kernels",) * of_kernels)
    for seed in range(400):
        program = generate(seed, profile if of_kernels else profile.without(["kernels", "nests"])).program
        for node in walk.expressions(
            each for top in walk.program_statements(program) for each in walk.own_expressions(top)
        ):
            if isinstance(node, nodes.Binary):
                missing.discard((node.operator.name, Sort.of(node.left.type)))
            elif isinstance(node, nodes.Unary):
                missing.discard((node.function.name, Sort.of(node.operand.type)))
        if not missing:
            break
    assert missing == set()
