"""Programs of nests: they end without a trap, show what they compute, and hold what they are meant to."""

import re
import shutil
import subprocess
from collections import Counter

import pytest

from fuzz.emit import emit
from fuzz.generate import generate
from fuzz.generate.core.grammar import PRODUCTIONS, Symbol
from fuzz.generate.core.profile import Profile
from fuzz.generate.seeds import PERIOD, campaign_seed, gives_nests, gives_vectors, kernel_number, with_few
from fuzz.subject import Subject
from mica.reference.hooks import HookedRun
from mica.tree import nodes, walk
from mica.tree.types import INTEGERS, Array

NESTS = Profile(always=("nests",))


@pytest.fixture(scope="module")
def samples():
    return [generate(seed, NESTS) for seed in range(50)]


def only(production, **settings):
    shapes = (name for name, each in PRODUCTIONS.items() if each.symbol is PRODUCTIONS[production].symbol)
    weights = tuple((name, int(name == production)) for name in shapes)
    return Profile(always=("nests",), swarm=False, weights=weights, **settings)


def nests_of(program):
    return [routine for routine in program.routines if routine.name.startswith("nest")]


def arrays_of(program):
    variables = (each for each in program.declarations if isinstance(each, nodes.Variable))
    return [each for each in variables if isinstance(each.type, Array)]


def test_every_production_is_used(samples):
    own = {name for name, each in PRODUCTIONS.items() if each.symbol >= Symbol.NEST}
    small = Profile(always=("nests", "floats"), never=("large_arrays",), swarm=False, inputs=1, size=200)
    more = [generate(seed, small) for seed in range(8)]
    assert {name for sample in (*samples, *more) for name in sample.productions} == own


def test_every_run_ends_without_a_trap_and_nearly_all_statements_run(samples):
    assert not any(each.trap or each.limit for sample in samples for each in sample.outcomes)
    written = sum(1 for sample in samples for _ in walk.program_statements(sample.program))
    executed = sum(len(set().union(*(run.executed for run in sample.executions))) for sample in samples)
    assert executed >= 0.85 * written


def test_the_dry_run_gives_what_the_reference_makes_of_the_text(samples):
    def seen(run):
        return run.outcome, run.steps, run.reads, sorted(map(repr, run.values.values()))

    for sample in samples[:8]:
        assert [*map(seen, Subject.parse(sample.source).executions)] == [*map(seen, sample.executions)]


def test_mica_agrees_with_the_reference(clean_judge):
    assert clean_judge.check(generate(0, NESTS.sized(20))) == []


def with_wrong_store(sample, routine, wrong=None):
    """Flips a bit in one of the routine's stores to arrays. Returns the outcome and their number."""
    targets = (each.target for each in walk.statements(routine.body) if isinstance(each, nodes.Assign))
    places = {each for each in targets if isinstance(each, nodes.Index) and each.type in INTEGERS}
    stores = 0

    def store(place, value):
        nonlocal stores
        stores += place in places
        return value ^ 1 if place in places and stores == wrong else value

    return HookedRun(sample.program, sample.inputs[0], on_store=store).run().outcome, stores


def test_one_wrong_element_shows_in_the_output(samples):
    shown = []
    for sample in samples[:6]:
        for routine in nests_of(sample.program):
            if last := with_wrong_store(sample, routine)[1]:
                shown.append(with_wrong_store(sample, routine, last)[0] != sample.outcomes[0])
    assert len(shown) >= 15 and all(shown)


def test_some_var_parameters_overlap_on_one_input_and_not_on_another(samples):
    def overlaps(sample, call):
        arguments = [each for each in call.arguments if isinstance(each.type, Array)]
        rows = [each for each in arguments if isinstance(each, nodes.Index)]
        for run in sample.executions:
            chosen = [(each.base.variable, *run.values.get(each.index, [None])) for each in rows]
            yield len(set(chosen)) < len(chosen)

    kinds = Counter(
        frozenset(overlaps(sample, call))
        for sample in samples
        for call in walk.expressions_in(sample.program.body)
        if isinstance(call, nodes.Call)
    )
    assert kinds[frozenset({True, False})] >= 3


def test_affine_arithmetic_stays_checked_and_comes_to_the_ends_of_its_type():
    for seed in range(4):
        sample = generate(seed, only("affine_nest"))
        sums = [
            each
            for routine in nests_of(sample.program)
            for each in walk.expressions_in(routine.body)
            if isinstance(each, nodes.Binary) and each.operator in ("+", "-", "*") and each.type.signed
        ]
        close = [
            each
            for each in sums
            if any(
                min(value - each.type.low, each.type.high - value) <= 2
                for run in sample.executions
                for value in run.values.get(each, ())
            )
        ]
        assert len(close) >= len(sums) / 5 >= 5
        assert "goto" in sample.text.lower()


def test_arrays_are_long_unless_large_ones_are_left_out(samples):
    lengths = [max(each.type.length for each in arrays_of(sample.program)) for sample in samples]
    assert sum(length >= 40 for length in lengths) >= 35 and max(lengths) >= 200
    for seed in range(20):
        program = generate(seed, NESTS.without(["large_arrays"])).program
        assert sum(each.type.size for each in arrays_of(program)) <= 6000


SIGNS = {
    "floats": r"float64|\d\.\d|trunc",
    "records": r"record",
    "var_parameters": r"[(;] ?var ",
    "case": r"\bcase\b",
    "goto": r"goto",
    "division": r"\b(div|mod)\b",
    "shifts": r"\bsh[lr]\b",
}


def test_nests_keep_to_the_profile(samples):
    assert all(any(re.search(sign, sample.text) for sample in samples) for sign in SIGNS.values())
    profile = NESTS.without([*SIGNS, "layout", "large_arrays"])
    assert not any(re.search("|".join(SIGNS.values()), generate(seed, profile).text) for seed in range(25))


@pytest.mark.parametrize("feature", ["nests", "arrays", "loops", "routines"])
def test_there_are_no_nests_without_what_they_need(feature):
    assert not any(gives_nests(seed, Profile().without([feature])) for seed in range(50))


def test_a_large_program_spreads_its_nests_over_runs():
    sample = generate(1, Profile(size=400, always=("nests", "large_arrays")))
    assert sample.nests > 50 and len(sample.conclusive) == len(sample.inputs) > 3
    executed = set().union(*(run.executed for run in sample.executions))
    assert all(routine.body[0] in executed for routine in nests_of(sample.program))


def test_a_campaign_can_pass_over_most_nests_and_vectors_and_keep_its_kernels():
    profile, seeds = Profile(), [campaign_seed(1, index) for index in range(2000)]
    few = [with_few(seed, profile) for seed in seeds]
    unwanted = {seed for seed in (*seeds, *few) if gives_nests(seed, profile) or gives_vectors(seed, profile)}
    assert 0.4 < len(unwanted.intersection(seeds)) / len(seeds) < 0.48
    assert 0.01 < len(unwanted.intersection(few)) / len(seeds) < 0.05
    assert 0.4 < sum(gives_nests(seed, profile) for seed in unwanted) / len(unwanted) < 0.6
    assert [seed % PERIOD for seed in few] == [seed % PERIOD for seed in seeds]
    assert all(old == new for old, new in zip(seeds, few, strict=True) if old not in unwanted)
    assert all(kernel_number(seed, profile) is None for seed in unwanted)
    assert [with_few(seed, NESTS) for seed in seeds] == seeds


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_gcc_vectorizes_the_nests_and_not_the_loops_around_them(samples):
    routines = Counter()
    for sample in samples[:5]:
        lines = emit(sample, "c").splitlines()
        command = ["gcc", "-O3", "-fopt-info-vec-optimized", "-S", "-o", "/dev/null", "-xc", "-"]
        remarks = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True).stderr
        for line in set(re.findall(r"(\d+):\d+: optimized: loop vectorized", remarks)):
            routines[re.findall(r"void (nest|fill|check)\d", "\n".join(lines[: int(line)]))[-1]] += 1
    assert routines["nest"] >= 5 and routines.keys() == {"nest"}
