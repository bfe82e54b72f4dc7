"""What a population of programs from the grammar and of kernels contains."""

import re
import typing
from collections import Counter
from dataclasses import replace
from itertools import groupby

import pytest

from fuzz.generate import generate
from fuzz.generate.core.features import FEATURES
from fuzz.generate.core.grammar import PRODUCTIONS, Production, Symbol
from fuzz.generate.core.profile import Profile
from fuzz.subject import Subject
from mica.analysis.owner import Analyses
from mica.ir.lower import lower
from mica.opt.pipeline import check_order
from mica.outcome import TrapKind
from mica.tree import nodes, walk
from mica.tree.types import SCALARS, Array, Record

COUNT = 250


@pytest.fixture(scope="module")
def samples():
    return [generate(seed, Profile(never=("nests",))) for seed in range(COUNT)]


def calls_in(body):
    return [node for node in walk.expressions_in(body) if isinstance(node, nodes.Call)]


def constructs(program):
    """Everything in a program that the language has a name for."""
    statements = list(walk.program_statements(program))
    expressions = list(walk.expressions(part for node in statements for part in walk.own_expressions(node)))
    declarations = [*program.declarations]
    for routine in program.routines:
        declarations += [*routine.declarations, *routine.parameters, routine.result]
    found = {type(node) for node in (*statements, *expressions, *declarations)}
    for node in (*statements, *expressions, *declarations):
        for field in ("style", "storage", "ordering"):
            found.add((field, getattr(node, field, None)))
        if isinstance(node, nodes.Variable):
            found.add(node.type if node.type in SCALARS else type(node.type))
        if isinstance(node, nodes.For):
            found.add(("downward", node.downward))
    return found


def test_every_construct_of_the_language_has_a_production(samples):
    # Taken from the tree itself, so a new kind of node fails here until it is generated.
    language = {
        *typing.get_args(nodes.Statement),
        *typing.get_args(nodes.Expression),
        *typing.get_args(nodes.Declaration),
        *(("style", style) for style in nodes.Conversion),
        *(("storage", storage) for storage in nodes.Storage),
        *(("ordering", ordering) for ordering in nodes.Ordering),
        *(("downward", downward) for downward in (False, True)),
        *SCALARS,
        Array,
        Record,
    }
    assert language - set().union(*(constructs(sample.program) for sample in samples)) == set()


def test_every_production_is_used(samples):
    own = {name for name, each in PRODUCTIONS.items() if each.symbol < Symbol.NEST}
    assert own - {name for sample in samples for name in sample.productions} == set()


def test_programs_are_large_end_and_mostly_run(samples):
    sizes = [sum(1 for _ in walk.program_statements(sample.program)) for sample in samples]
    executed = [len(set().union(*(run.executed for run in sample.executions))) for sample in samples]
    assert sum(sizes) / COUNT >= 50
    assert sum(executed) / sum(sizes) >= 0.6
    assert sum(len(sample.conclusive) < len(sample.inputs) for sample in samples) <= COUNT // 100


def test_a_share_of_programs_trap_in_every_way_and_after_printing_their_state(samples):
    samples = [sample for sample in samples if not sample.kernels]
    trapped = [outcome for sample in samples for outcome in sample.outcomes if outcome.trap]
    share = sum(any(outcome.trap for outcome in sample.outcomes) for sample in samples) / len(samples)
    assert 0.1 <= share <= 0.6
    assert {outcome.trap.kind for outcome in trapped} == set(TrapKind)
    assert sum(bool(outcome.output) for outcome in trapped) >= 0.98 * len(trapped)


def depends_on_the_input(sample):
    if not sample.kernels or len(sample.inputs) > 1:
        return len(set(sample.outcomes)) > 1
    # Kernels that never trap get all their calls in one input. Each line has a kernel's number and arguments.
    for _, lines in groupby(sample.inputs[0].splitlines(), lambda line: line.split()[0]):
        calls = Subject(replace(sample.source, inputs=tuple(lines)), sample.program)
        if len(set(calls.outcomes)) > 1:
            return True
    return False


def test_outcomes_depend_on_the_input(samples):
    assert sum(map(depends_on_the_input, samples)) >= 0.98 * COUNT


def test_awkward_shapes_occur(samples):
    shapes = Counter()
    for sample in samples:
        module = lower(sample.program)
        analyses = Analyses(module)
        loops = [loop for function in module.functions for loop in analyses.of(function).loops.inner_first]
        shapes["irreducible loop"] += any(len(loop.entries) > 1 for loop in loops)
        shapes["nested loop"] += any(loop.depth > 1 for loop in loops)
        calls = calls_in(sample.program.body)
        for routine in sample.program.routines:
            calls += (own := calls_in(routine.body))
            shapes["recursion"] += any(call.routine is routine for call in own)
        for call in calls:
            pairs = zip(call.routine.parameters, call.arguments, strict=True)
            passed = [
                walk.root_variable(place)
                for formal, place in pairs
                if formal.storage is nodes.Storage.VAR_PARAMETER
            ]
            shapes["aliasing arguments"] += len(set(passed)) < len(passed)
    assert all(
        shapes[name] >= 5 for name in ("irreducible loop", "nested loop", "recursion", "aliasing arguments")
    ), shapes


def test_a_share_has_a_legal_order_of_passes(samples):
    orders = [sample.source.passes for sample in samples if sample.source.passes]
    assert len(set(orders)) >= 10
    for order in orders:
        check_order(order)


SIGNS = {
    "floats": r"float64|\d\.\d|trunc|round",
    "arrays": r"array",
    "records": r"record",
    "routines": r"procedure|function",
    "recursion": r"depth|forward",
    "var_parameters": r"[(;] ?var ",
    "volatile": r"volatile",
    "atomic": r"atomic",
    "loops": r"\b(for|while|repeat)\b",
    "case": r"\bcase\b",
    "goto": r"goto",
    "division": r"\b(div|mod)\b",
    "shifts": r"\bsh[lr]\b",
    "random": r"random",
    "constants": r"\bconst\b",
}


@pytest.mark.parametrize("feature", SIGNS)
def test_a_feature_can_be_left_out(feature):
    # Always having kernels, nests or vectors would leave no program from the grammar.
    everything = tuple(name for name in FEATURES if name not in ("layout", "kernels", "nests", "vectors"))
    profile = Profile(size=25, always=everything, never=("layout", "nests"))
    assert any(re.search(SIGNS[feature], generate(seed, profile).text) for seed in range(100))
    assert not any(
        re.search(SIGNS[feature], generate(seed, profile.without([feature])).text) for seed in range(12)
    )


def test_without_traps_no_run_traps():
    profile = Profile(size=25).without(["traps"])
    assert not any(outcome.trap for seed in range(40) for outcome in generate(seed, profile).outcomes)


@pytest.mark.parametrize("size", [1, 400])
@pytest.mark.parametrize("kind", ["always", "never"])
def test_size_follows_the_profile(size, kind):
    sample = generate(3, Profile(size=size, **{kind: ("kernels",)}).without(["nests"]))
    most = 1.3 * size + 40 if kind == "never" else 2 * size + 40
    assert 0.9 * size <= sum(1 for _ in walk.program_statements(sample.program)) <= most
    assert len(sample.conclusive) == len(sample.inputs)


def test_a_production_of_weight_zero_changes_no_program(monkeypatch):
    before = [generate(seed).source for seed in range(10)]
    unused = Production("unused", Symbol.STATEMENT, 0, frozenset(), True, lambda b: [nodes.Write(["!"])])
    monkeypatch.setitem(PRODUCTIONS, unused.name, unused)
    assert [generate(seed).source for seed in range(10)] == before
    assert generate(0, Profile(swarm=False, never=("nests",), weights=(("unused", 500),))).productions[
        "unused"
    ]
