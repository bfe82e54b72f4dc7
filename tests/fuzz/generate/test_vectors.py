"""Programs of vectors: what they hold, and that they can be varied, shrunk and compiled."""

import pytest

from fuzz.generate import generate
from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.core.lanes import shuffle_mask
from fuzz.generate.core.profile import Profile
from fuzz.generate.kernels.program import kernel_weights
from fuzz.generate.seeds import gives_vectors, with_few
from fuzz.mutate import vary
from fuzz.shrink import shrink
from fuzz.subject import Subject
from fuzz.targets.features import features_of
from mica.syntax.lexer import count_tokens
from mica.tree import nodes, walk
from mica.tree.intrinsics import Operation
from mica.tree.types import INT32, VECTORS

VECTORS_ALONE = Profile(always=("vectors",))
PRODUCTIONS = kernel_weights(VECTORS_ALONE, Symbol.VECTOR_KERNEL)


@pytest.fixture(scope="module")
def samples():
    return [generate(seed, VECTORS_ALONE) for seed in range(40)]


def intrinsics(subject):
    parts = (part for routine in subject.program.routines for part in walk.expressions_in(routine.body))
    return [part for part in parts if isinstance(part, nodes.Intrinsic)]


@pytest.mark.parametrize("name", PRODUCTIONS)
def test_the_expected_outcomes_are_those_of_the_printed_program_and_of_mica(name, clean_judge):
    weights = tuple((each, int(each == name)) for each in PRODUCTIONS)
    sample = generate(1, Profile(always=("vectors",), weights=weights, size=10))
    assert set(sample.productions) == {name}
    assert Subject.parse(sample.source).outcomes == tuple(run.outcome for run in sample.expected)
    assert not clean_judge.screen(sample).mismatches


def test_programs_reach_every_operation_and_every_type(samples):
    found = [node for sample in samples for node in intrinsics(sample)]
    assert {node.operation for node in found} == set(Operation)
    assert {node.type for node in found} >= set(VECTORS.values())
    assert sum(sample.invalid_texts for sample in samples) < sum(sample.kernels for sample in samples) / 5


def test_masks_are_those_that_backends_match_and_near_misses():
    choices = SeededChoices(1)
    masks = {tuple(shuffle_mask(choices, VECTORS[INT32, 8], 8)) for _ in range(3000)}
    splat, reversal, interleaving = (0,) * 8, (7, 6, 5, 4, 3, 2, 1, 0), (0, 8, 1, 9, 2, 10, 3, 11)
    unpacking, rotation = (0, 8, 1, 9, 4, 12, 5, 13), (1, 2, 3, 0, 5, 6, 7, 4)
    assert masks >= {splat, reversal, interleaving, unpacking, rotation}
    assert any(sum(a != b for a, b in zip(mask, interleaving, strict=True)) == 1 for mask in masks)


def test_a_profile_or_a_target_can_do_without_them():
    assert 15 < sum(gives_vectors(seed, Profile()) for seed in range(100)) < 40
    assert sum(gives_vectors(with_few(seed, Profile()), Profile()) for seed in range(100)) < 8
    never = ("vectors", "bit_built_ins")
    assert not any(intrinsics(generate(seed, Profile(never=never, size=20))) for seed in range(12))
    never = ("division", "shifts", "floats", "bit_built_ins")
    for seed in range(5):
        assert features_of(generate(seed, Profile(always=("vectors",), never=never))).isdisjoint(never)


def test_variations_of_them_are_valid_and_their_runs_are_those_of_their_text(samples):
    parents = [sample.source for sample in samples[:3]]
    varied = [
        each for parent in parents for seed in range(8) if (each := vary(parent, seed, Profile(), parents))
    ]
    assert len(varied) > 20
    for sample in varied:
        assert Subject.parse(sample.source).outcomes == sample.outcomes, sample


def shuffles_a_product(candidate):
    """As if a compiler got a shuffle of a product wrong, unless the product's lanes are all equal."""
    return any(
        isinstance(node, nodes.Intrinsic)
        and node.operation is Operation.SHUFFLE
        and getattr(node.arguments[0], "operation", None) is Operation.WRAPPING_MULTIPLY
        and any(len(set(lanes)) > 1 for lanes in run.values[node.arguments[0]])
        for run in candidate.executions
        for node in run.values
    )


def test_they_shrink_to_the_operations_and_the_lanes_that_a_failure_needs(samples):
    failing = [sample for sample in samples if shuffles_a_product(sample)][:3]
    assert len(failing) == 3
    for sample in failing:
        shrunk = shrink(sample, [shuffles_a_product])
        assert count_tokens(shrunk.subject.text) <= 40, shrunk.subject
        assert len(shrunk.subject.inputs[0].split()) <= 4 and shrunk.predicate_calls < 300


def test_without_wide_vectors_few_kernels_are_lost(samples):
    narrow = [generate(seed, VECTORS_ALONE.without(["wide_vectors"])) for seed in range(10)]
    assert max(part.type.size for each in narrow for part in intrinsics(each)) == 16
    assert sum(each.kernels for each in narrow) > 0.9 * sum(each.kernels for each in samples[:10])
    assert "wide_vectors" in features_of(samples[0]) - features_of(narrow[0])
