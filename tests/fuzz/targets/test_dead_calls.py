"""Counters for any C compiler: calls in blocks that never run, and how many of them it removes."""

import shutil
from dataclasses import replace

import pytest

from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import read_case
from fuzz.corpus.record import record_case
from fuzz.emit import lowered, open_emitter, transcript
from fuzz.emit.markers import with_markers
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.external.dead_calls import COUNTER, LIVE_CALL
from fuzz.targets.external.description import read_description
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.registry import open_target
from mica.limits import deep_recursion

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is missing: apt install gcc")

BRANCHES = "var a: int32; begin read(a); if a > 5 then write(1) else write(2); if a = 0 then write(3) end."
STRAIGHT = "var a: int32; begin read(a); write(a) end."


@pytest.fixture
def compiler(tmp_path):
    """Writes a target file for gcc at one level, behind some lines of shell."""

    def compiler(name, flag="-O1", lines="", table=""):
        (tmp_path / f"{name}.sh").write_text(f'{lines}\nexec gcc -w "$@" -lm\n')
        (tmp_path / f"{name}.toml").write_text(
            f'format = 1\nlanguage = "c"\nname = "cc"\nomit = ["floats"]\n'
            f'compile = ["sh", "{{here}}/{name}.sh", "{{level}}", "{{source}}", "-o", "{{program}}"]\n'
            f'[levels]\nfast = ["{flag}"]\n[dead_calls]\n{table}'
        )
        return str(tmp_path / f"{name}.toml")

    return compiler


def subject(text):
    return Subject.parse(Source(text, ("7",)))


def test_the_live_markers_are_those_that_the_compiled_program_calls(compiler):
    toolchain, dead = Toolchain(read_description(compiler("plain", "-O0"))), 0
    emitter = open_emitter("c", {"extensions": True})
    for seed in range(8):
        sample = generate(seed, Profile(size=20))
        sample.source = replace(sample.source, spelling=emitter.draw_spelling(seed))
        with deep_recursion():
            marked = with_markers(sample)
            source = emitter.standalone(lowered(marked.flat, emitter), [])
        bodies = [f'void {name}(void) {{ fputs("{name} ", stderr); }}' for name in marked.live | marked.dead]
        run = toolchain.attempt("\n".join([source, *bodies]), "fast").run
        assert set(run.errors.split()) == marked.live
        # Its inputs have become constants, and it still does what the program does on one of them.
        assert transcript.parse(run.output)[0][0] in sample.outcomes
        dead += len(marked.dead)
    assert dead > 8


def test_a_recorded_count_fails_a_compiler_that_removes_fewer(compiler, tmp_path):
    path = tmp_path / "branches.mica"
    path.write_text(BRANCHES)
    with Judge([compiler("good")]) as judge:
        assert record_case(path, judge, ["7"]).status is Status.PASSED
        assert check_case(path, judge).status is Status.PASSED
    assert read_case(path).minimums == {"cc": {"fast": {COUNTER: 2}}}
    with Judge([compiler("poor", "-O0")]) as judge:
        (failure,) = check_case(path, judge).failures
        source, commands = judge.attachments(subject(BRANCHES), failure)
    assert (failure.signature.kind, failure.signature.detail) == (Kind.BELOW_MINIMUM, COUNTER)
    assert source.suffix == ".c" and "marker_2_();" in source.text
    assert "Never called: marker_2_, marker_3_" in commands.text and "removes no marker" in commands.text


@pytest.mark.parametrize(
    ("lines", "kind", "detail"),
    [
        ('sed -i "/^ .*marker_1_();/d" case.c', Kind.BROKEN_CLAIM, LIVE_CALL),
        ("grep -q marker_1_ case.c && kill -SEGV $$", Kind.COMPILER_CRASH, "with markers, SIGSEGV"),
    ],
    ids=["a call that runs is removed", "a crash"],
)
def test_a_failure_on_the_marked_program_is_found_in_a_batch(compiler, lines, kind, detail):
    batch = [subject(STRAIGHT), subject(BRANCHES)]
    with Judge([compiler("wrong", lines=lines)]) as judge:
        innocent, guilty = judge.judge_batch(batch)
        (failure,) = guilty.failures
        assert judge.reproduce(subject(BRANCHES), failure) == failure
        assert "marker_1_();" in judge.attachments(batch[1], failure)[0].text
    assert (innocent.failures, failure.signature.kind, failure.signature.detail) == ([], kind, detail)


@pytest.mark.parametrize(
    ("new", "old", "kinds"),
    [("-O0", "-O1", [Kind.WORSE_CODE]), ("-O1", "-O0", [Kind.BETTER_CODE]), ("-O1", "-O1", [])],
)
def test_two_builds_are_compared_by_what_they_remove(compiler, new, old, kinds):
    batch = [subject(STRAIGHT), subject(BRANCHES)]
    with Judge([compiler("new", new)], against=compiler("old", old)) as judge:
        same, other = judge.judge_batch(batch)
        assert (same.failures, [each.signature.kind for each in other.failures]) == ([], kinds)
        for failure in other.failures:
            assert judge.reproduce(subject(BRANCHES), failure) == failure
            shown = "".join(each.text for each in judge.attachments(batch[1], failure))
            is_worse = failure.signature.kind is Kind.WORSE_CODE
            assert ("&& grep -a marker_2_ case" if is_worse else "removes marker_2_, marker_3_") in shown


def test_an_old_build_that_removes_a_live_call_sets_no_standard(compiler):
    old = compiler("old", lines='sed -i "/^ .*marker_1_();/d" case.c')
    with Judge([compiler("new", "-O0")], against=old) as judge:
        assert judge.check(subject(BRANCHES)) == []


@pytest.mark.parametrize(
    ("table", "message"), [('files = "*.s"', "writes no call into"), ('arguments = ["-g"]', "fails: ")]
)
def test_a_table_that_gives_no_assembly_is_refused(compiler, table, message):
    with pytest.raises(SetupError, match=message):
        open_target(compiler("wrong", table=table))


def test_a_compared_counter_that_nothing_prints_gets_a_warning(compiler, mica_fuzz):
    table = "[counters]\npatterns = ['^(folded)$']\ncompared = ['folded', 'flooded']\n"
    new, old = (compiler(name, "-O0", "echo folded", table) for name in ("new", "old"))
    done = mica_fuzz(
        "run", "--target", new, "--against", old, "--count=2", "--size=3", "--seed=1", "--jobs=1"
    )
    assert (
        "ever counted 'flooded'" in done.stdout + done.stderr and "'folded'" not in done.stdout + done.stderr
    )
