"""Variations are valid and repeatable, and keep what made their parent worth varying."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from fuzz.edit.edit import Edit
from fuzz.generate import generate
from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.profile import Profile
from fuzz.mutate import vary
from fuzz.mutate.draft import Declined, Draft
from fuzz.mutate.mutations.control import mend_cases
from fuzz.mutate.parents import LONGEST_PARENT, prepared
from fuzz.mutate.registry import MUTATIONS
from fuzz.subject import Source, Subject
from fuzz.targets.features import features_of
from mica.semantics.rules import RuleError
from mica.syntax.parser import parse
from mica.syntax.printer import print_program
from mica.tree import nodes, walk

SUM = Source("var a, b: int32; begin read(a, b); writeln(a + b - 1000) end.", ("1 2",))
EVERYTHING = Source(
    """
    const Last = 3;
    type Pair = record left, right: int16 end;
    var row: array[0..Last] of int32; one, two: Pair; n: int32;
    function pick(x: int32; var p, q: Pair): int32;
    var i, n: int32;
    begin
      for i := 0 to Last do
        if (x > i) and (x < 100) then row[i] := x shr 1 else p.left := q.right;
      case x of 1..5: n := -x; 7: n := int8(x) end;
      while n < 2 do inc(n);
      result := n * 8
    end;
    begin read(n); writeln(pick(n + 1, one, two), row[1]) end.
    """,
    ("4",),
)
HIDING = Source(
    """
    label 1;
    var abs: record x: uint64 end; port: volatile int8; f: float64;
    procedure later(k: uint8); forward;
    procedure p(var int16: float64);
    type T = record y: boolean end;
    var port: T; round: int32;
    begin port.y := int16 > 0.5; if port.y then later(0); int16 := int16 / 3; writeln(round) end;
    procedure later(k: uint8); begin if k > 0 then p(f); abs.x := abs.x +% k end;
    var writeln: int8;
    begin read(f, writeln); 1: later(1); inc(port); if port < 2 then goto 1; write(abs.x, writeln) end.
    """,
    ("2.5 3", "nan -1"),
)
LANES = Source(
    "var a, b: int16x4; n: int8; begin read(a, b, n); write(shuffle(a +% b, a, 0, 5, 2, 7), n xor 3) end.",
    ("1 2 3 4 5 6 7 8 9",),
)
PARENTS = (SUM, EVERYTHING, HIDING)


def variations(parent, count, profile=None):
    made = [vary(parent, seed, profile or Profile(), PARENTS) for seed in range(count)]
    return [sample for sample in made if sample]


def trapping_share(subjects):
    outcomes = [outcome for subject in subjects for outcome in subject.outcomes]
    return sum(outcome.trap is not None for outcome in outcomes) / len(outcomes)


@pytest.mark.parametrize("name", MUTATIONS)
def test_each_mutation_changes_a_program_and_leaves_it_valid(name):
    source = LANES if MUTATIONS[name].change.__module__.endswith("intrinsics") else EVERYTHING
    parent = prepared(source.text, source.inputs)
    before, texts = print_program(parent.program), []
    for seed in range(40):
        draft = Draft(parent, Edit(), SeededChoices(seed), Profile(), PARENTS)
        try:
            MUTATIONS[name].change(draft)
            draft.apply()
        except (Declined, RuleError):
            continue
        mend_cases(draft)
        if (text := print_program(draft.program)) != print_program(
            Draft(parent, Edit(), draft.choices, Profile(), ()).program
        ):
            texts.append(text)
            parse(text)
        if len(texts) == 3:
            break
    assert texts and print_program(parent.program) == before


@pytest.mark.parametrize("parent", PARENTS, ids=["sum", "everything", "hiding"])
def test_variations_are_new_and_their_runs_are_those_of_their_text(parent):
    samples = variations(parent, 80)
    assert len({sample.text for sample in samples}) >= 68
    for sample in samples:
        assert Subject.parse(sample.source).outcomes == sample.outcomes, sample
        assert len(sample.conclusive) == len(sample.inputs) > 0
        assert sample.mutations and set(sample.mutations) <= MUTATIONS.keys()
    assert trapping_share(samples) < 0.25


def test_a_variation_depends_only_on_the_arguments():
    def made(seeds):
        prepared.cache_clear()
        return {
            seed: (sample := vary(EVERYTHING, seed, Profile(), PARENTS)) and sample.source for seed in seeds
        }

    assert made(range(25)) == made(reversed(range(25)))


def test_inputs_meet_the_limits_of_the_type_and_the_constants():
    tokens = Counter(
        token for sample in variations(SUM, 30) for text in sample.inputs for token in text.split()
    )
    assert all(tokens[str(each)] for each in (2, 0, -1, 999, 1000, 1001, 2**31 - 1, -(2**31)))


def test_a_variation_mostly_keeps_spelling_flags_and_passes_and_never_a_stored_source():
    extras = {"spelling": ("restrict",), "flags": (("gcc", "-fno-ivopts"),), "passes": ("ssa", "dce")}
    sources = [
        sample.source for sample in variations(replace(SUM, emitted=(("gcc", "int x;"),), **extras), 60)
    ]
    for key, value in extras.items():
        assert 40 <= sum(getattr(source, key) == value for source in sources) < len(sources)
    assert not any(source.emitted for source in sources)


def test_a_variation_has_no_omitted_feature_but_its_parents():
    omitted = (
        "floats",
        "loops",
        "routines",
        "goto",
        "volatile",
        "atomic",
        "arrays",
        "division",
        "shifts",
        "traps",
    )
    samples = variations(replace(SUM, text=SUM.text.replace("-", "div")), 60, Profile(never=omitted))
    assert len(samples) >= 50
    assert set().union(*map(features_of, samples)) & set(omitted) == {"division"}


def test_varied_nests_seldom_trap():
    """Traps are allowed in 15% of them, so a few samples could not tell that from too many."""
    profile = Profile(always=("nests",), never=("large_arrays",))
    parents = [generate(seed, profile).source for seed in range(4)]
    samples = list(filter(None, (vary(parents[seed % 4], seed, Profile(), PARENTS) for seed in range(80))))
    assert len(samples) >= 56 and trapping_share(samples) < 0.2


def test_a_store_that_nothing_reads_is_printed():
    samples = variations(Source("var a, b: int32; begin read(a); b := a *% 3 end.", ("5",)), 400)
    # In about one of ten, a mutation deletes the store or makes something read it.
    printing = [each for each in samples if all(run.output for run in each.outcomes if not run.trap)]
    assert len(printing) >= 0.85 * 400


def test_a_large_parent_is_sliced():
    lines = "".join(f"writeln(a +% {number});" for number in range(300))
    samples = variations(Source(f"var a: int32; begin read(a); {lines} end.", ("1",)), 10)
    assert len(samples) >= 9
    assert all(len(list(walk.program_statements(sample.program))) < 60 for sample in samples)
    assert len({re.findall(r"\d+", sample.text)[-1] for sample in samples}) > 4


def test_a_long_chain_is_varied():
    chain = Source(f"var a, b: int32; begin read(a); b := a{' +% a' * 3000}; writeln(b) end.", ("1",))
    (sample, *_) = variations(chain, 2)
    assert Subject.parse(sample.source).outcomes == sample.outcomes


def test_a_parent_at_the_limit_of_nesting_gives_no_invalid_variation():
    deep = Source(f"var a: int32; begin read(a); {'if a > 0 then ' * 199} writeln(a) end.", ("1",))
    samples = variations(deep, 4)
    assert samples and all(isinstance(parse(sample.text), nodes.Program) for sample in samples)


@pytest.mark.parametrize(
    "text", ["begin x end.", "begin end.", SUM.text + " " * LONGEST_PARENT], ids=["invalid", "empty", "huge"]
)
def test_some_parents_have_no_variation(text):
    assert vary(Source(text), 1, Profile()) is None
