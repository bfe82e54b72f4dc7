"""Real compilers do what the reference does, on a small sample. This tests the emitters and the targets."""

import shutil
from pathlib import Path

import pytest

from fuzz.emit import emit_batch, transcript
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.subject import CORPUS_STEPS, Source, Subject
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.external.toolchain import Toolchain
from mica.language_cases import CASES

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "aarch64-gcc.toml"
FILES = built_in_descriptions() | {EXAMPLE.stem: EXAMPLE}
del FILES["go"], FILES["opt"]  # They have no volatile variables, which the samples have, and have own tests.
ODD_FLOATS = Source(
    "program p; var x: float64; begin read(x); writeln(x) end.", ("nan", "inf", "-inf", "-0.0")
)


@pytest.fixture(scope="module")
def samples():
    profiles = (Profile(size=25, never=("traps",)), Profile(size=25, swarm=False, always=("traps",)))
    trapping = (generate(seed, profiles[1]) for seed in range(1, 50))
    samples = [generate(seed, profiles[0]) for seed in (1, 2)]
    samples.insert(1, next(each for each in trapping if any(outcome.trap for outcome in each.outcomes)))
    assert {bool(outcome.trap) for sample in samples for outcome in sample.outcomes} == {False, True}
    odd = Subject.parse(ODD_FLOATS)
    assert tuple(outcome.output.strip() for outcome in odd.outcomes) == odd.inputs
    return [*samples, odd]


def installed(path):
    description = read_description(path)
    for program in (description.compile[0][0], description.run[0]):
        if program != "{program}" and not shutil.which(program):
            pytest.skip(f"{program} is missing: {description.install}")
    return description


def skip_if_nothing_builds(description):
    empty = "int main(void) { return 0; }" if description.emitter.name == "c" else "begin end."
    if not Toolchain(description).attempt(empty, next(iter(description.levels))).build.succeeded:
        pytest.skip(f"{description.name} cannot build an empty program: {description.install}")


def meets_only_listed_bugs(target, sample):
    """Whether the program fails when it is built alone, and the target file's [[bug]] tables explain it."""
    failures = Judge([target]).check(sample)
    return bool(failures) and all(target.identify(failure.signature) for failure in failures)


@pytest.mark.parametrize("name", FILES)
def test_a_compiler_agrees_with_the_reference(name, samples):
    description = installed(FILES[name])
    target = ExternalTarget(description)
    # Not through the judge, which would hide a wrong batch by building its programs again one by one.
    batch = target.run_batch(samples)
    if batch[0][0].abort:
        skip_if_nothing_builds(description)
    wrong = []
    for sample, results in zip(samples, batch, strict=True):
        assert [result.cell.level for result in results] == list(description.levels)
        runs = dict(enumerate(sample.outcomes))
        expected = [(None, runs if target.toolchain.runs(level) else {}) for level in description.levels]
        if [(result.abort, result.runs) for result in results] != expected:
            wrong.append(sample)
    # Free Pascal has so many known bugs that a generated program may well meet one.
    assert len(wrong) <= 1 and all(meets_only_listed_bugs(target, sample) for sample in wrong)


@pytest.mark.parametrize("name", ["gcc", "fpc"])
def test_a_standalone_program_agrees_with_the_reference(name, samples):
    target, sample = ExternalTarget(installed(FILES[name])), samples[1]
    (result,) = target.run(sample, target.cells(sample)[2:3])
    assert result.runs == dict(enumerate(sample.outcomes))
    assert bool(result.counters) == (name == "gcc")


@pytest.mark.parametrize(("name", "level"), [("gcc-sanitized", "default"), ("fpc", "O0")])
def test_every_rule_of_the_language_holds_in_an_emitted_program(name, level):
    description = installed(FILES[name])
    every = {case.name: Subject.parse(Source(case.source, (case.input,)), CORPUS_STEPS) for case in CASES}
    ending = {title: subject for title, subject in every.items() if subject.conclusive}
    source = emit_batch(list(ending.values()), description.emitter)
    attempt = Toolchain(description).attempt(source, level, scale=5)
    if attempt.run is None:
        skip_if_nothing_builds(description)
        pytest.fail(attempt.build.output + attempt.build.errors)
    assert (attempt.run.status, attempt.run.errors) == (0, "")
    outcomes = dict(zip(ending, transcript.parse(attempt.run.output)[0], strict=True))
    assert outcomes == {title: subject.outcomes[0] for title, subject in ending.items()}


def test_llvm_agrees_with_the_reference(samples):
    with Judge(["llvm"]) as judge:
        for verdict in judge.judge_batch(samples):
            assert len(verdict.results) == 5
            assert verdict.failures == []


@pytest.mark.parametrize(
    "jump",
    [
        "if false then begin L: write(1) end else goto L",
        "if true then goto L else begin L: write(1) end",
        "case 1 of 1: goto L; 2: begin L: write(1) end end",
        "goto L; while false do begin L: write(1) end",
    ],
)
def test_free_pascal_keeps_a_dead_branch_that_is_jumped_into(jump):
    target = ExternalTarget(installed(FILES["fpc"]))
    subject = Subject.parse(Source(f"label L; begin {jump} end."))
    (result,) = target.run(subject, target.cells(subject)[:1])
    assert (result.abort, result.runs) == (None, {0: subject.outcomes[0]})


def test_no_flag_of_clang_lets_it_regroup_a_sum_of_floats():
    target = ExternalTarget(installed(FILES["clang"]))
    text = "var i: int32; x: float64; begin for i := 1 to 256 do x := x + 13164262.3; write(x) end."
    flags = [flag for pool in target.toolchain.description.pools for flag in pool.flags if "vector" in flag]
    assert flags
    for flag in flags:
        subject = Subject.parse(Source(text, flags=(("clang", flag),)))
        (result,) = target.run(subject, target.cells(subject)[2:3])
        assert result.runs == {0: subject.outcomes[0]}, flag
