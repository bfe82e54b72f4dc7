"""A failure that needs several programs in one build is a finding like any other."""

import json
from pathlib import Path

import pytest

from fuzz.campaign.tasks import JudgeBatch, Shrink
from fuzz.campaign.workers.evidence import quick_evidence
from fuzz.campaign.workers.judging import judge_batch
from fuzz.campaign.workers.shrinking import investigate
from fuzz.corpus.case import Case
from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import read_case, write_case
from fuzz.failure import Kind
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.results.finding import Stage
from fuzz.results.shard import Shard
from fuzz.shrink import shrink_failure
from fuzz.subject import Source, Subject
from fuzz.targets.external import toolchain

XOR_AND_OR = """grep -q ' ^ ' "$1" && grep -q ' | ' "$1\""""
SHARED = """grep -q p1_main "$1\""""
CRASH = "kill -SEGV $$"


def programs(*operators):
    text = "var a: int32; begin read(a); write(a {} {}) end."
    return [Subject.parse(Source(text.format(each, n), ("5",))) for n, each in enumerate(operators, 7001)]


def shared_failures(judge, subjects):
    verdicts = judge.judge_batch(subjects)
    shared = [(subject, verdict.failures) for each in verdicts for subject, verdict in each.shared]
    return [bool(each.failures) for each in verdicts], shared


@pytest.mark.parametrize(
    ("misdeed", "kind"),
    [
        (CRASH, Kind.COMPILER_CRASH),
        ("echo 'error: too many symbols'; exit 1", Kind.WRONG_DIAGNOSTIC),
        ("sleep 9999", Kind.HANG),
        ("""sed -i 's/ | / \\& /' "$1\"""", Kind.WRONG_OUTPUT),
        ("""sed -i 's/return 0;/return *(int *)0;/' "$1\"""", Kind.RUN_CRASH),
    ],
)
def test_each_kind_of_failure_is_kept_in_a_case_that_shows_it(misdeed, kind, wrapped, tmp_path, monkeypatch):
    monkeypatch.setattr(toolchain, "_THOROUGH_FACTOR", 1)
    with Judge([wrapped(f"if {XOR_AND_OR} && {SHARED}; then {misdeed}; fi")]) as judge:
        alone, [(subject, [failure])] = shared_failures(judge, programs("xor", "+", "+", "or"))
        assert not any(alone) and failure.signature.kind is kind
        write_case(path := tmp_path / "case.mica", Case.of(subject))
        assert read_case(path).source().tokens == subject.source.tokens
        assert [each.signature for each in check_case(path, judge).failures] == [failure.signature]


def test_it_shrinks_to_the_programs_that_it_needs(wrapped):
    with Judge([wrapped(f"if {XOR_AND_OR} && {SHARED}; then {CRASH}; fi")]) as judge:
        _, [(subject, [failure])] = shared_failures(judge, programs("+", "xor", "+", "+", "or", "+"))
        shrunk = shrink_failure(subject, failure, [judge])
    first, second = shrunk.subject.programs
    assert "xor" in first.text and " or " in second.text and shrunk.confirmed
    assert max(first.source.tokens, second.source.tokens) < subject.programs[0].source.tokens


def test_a_neighbour_goes_once_the_shrunk_program_fails_without_it(wrapped):
    lines = f"""if grep -q ' ^ ' "$1" && {{ {SHARED} || ! grep -q 7001 "$1"; }}; then {CRASH}; fi"""
    with Judge([wrapped(lines)]) as judge:
        _, [(subject, [failure])] = shared_failures(judge, programs("xor", "+"))
        shrunk = shrink_failure(subject, failure, [judge])
    assert subject.source.neighbours and not shrunk.subject.source.neighbours and shrunk.confirmed


@pytest.mark.parametrize("second_bug", [False, True])
def test_a_program_that_fails_alone_explains_only_its_own_symptom(second_bug, wrapped):
    lines = f"""if grep -q 7003 "$1"; then {CRASH}; fi"""
    if second_bug:
        lines = f"""if grep -q p2_main "$1"; then kill -ABRT $$; fi\n{lines}"""
    subjects = programs("+", "+", "or", "+")
    with Judge([wrapped(lines)]) as judge:
        alone, shared = shared_failures(judge, subjects)
    assert alone == [False, False, True, False]
    found = [(len(subject.programs), failure.signature.detail) for subject, [failure] in shared]
    assert found == [(3, "SIGABRT")] * second_bug


def every_third_time(condition, tmp_path):
    count = f'echo >> "{tmp_path}/calls"; [ $(($(wc -l < "{tmp_path}/calls") % 3)) = 1 ]'
    return f"if {condition} && {{ {count}; }}; then {CRASH}; fi"


def test_a_build_that_fails_now_and_then_is_flaky_and_has_its_source(wrapped, tmp_path):
    target = wrapped(every_third_time(f"{XOR_AND_OR} && {SHARED} && grep -q 7001 $1", tmp_path))
    with Judge([target]) as judge:
        _, [(subject, [failure])] = shared_failures(judge, programs("xor", "+", "+", "or"))
        first = quick_evidence(subject, failure, Stage.UNSHRUNK, ())
        evidence = investigate(Shrink("", 0, subject.source, first, 600), judge, Profile(), print)
    assert (evidence.stage, len(evidence.case.neighbours)) == (Stage.FLAKY, 1)
    assert "p1_main" in evidence.attachments[0].text


def test_a_batch_of_one_that_fails_once_is_not_dropped(wrapped, tmp_path):
    with Judge([wrapped(every_third_time('grep -q 7001 "$1"', tmp_path))]) as judge:
        assert shared_failures(judge, programs("xor")) == ([True], [])


def test_each_program_of_a_build_has_its_own_limit_on_output(wrapped):
    text = f"var i: int32; begin for i := 1 to 3000 do write('{'x' * 200}') end."
    with Judge([wrapped("", "[limits]\noutput_mb = 1")]) as judge:
        assert shared_failures(judge, [Subject.parse(Source(text)) for _ in range(2)]) == ([False] * 2, [])


def test_programs_that_a_hang_kept_from_running_are_not_counted(wrapped, monkeypatch):
    monkeypatch.setattr(toolchain, "_THOROUGH_FACTOR", 1)
    profile = Profile(size=3).without(frozenset({"kernels", "damage"}))
    with Judge(
        [wrapped("""if grep -q 'from seed\\|p1_main' "$1" && [ -e "$0.armed" ]; then sleep 9999; fi""")]
    ) as judge:
        (judge.targets["mine"].toolchain.description.path.parent / "cc.sh.armed").touch()
        batch = judge_batch(JudgeBatch(Shard(1), range(4)), judge, profile)
    assert (batch.tally.programs, batch.tally.cut_short, len(batch.hits)) == (1, 3, 1)


def test_first_tries_get_less_time_while_the_compiler_hangs(wrapped, tmp_path):
    script = f'ulimit -t >> {tmp_path}/limits; if grep -q 4242 "$1"; then kill -XCPU $$; fi'
    hanging, other = (Subject.parse(Source(f"begin write({number}) end.")) for number in (4242, 1))
    with Judge([wrapped(script)]) as judge:
        target = judge.targets["mine"]
        (tmp_path / "limits").write_text("")
        for subject, thorough in (hanging, False), (hanging, False), (other, True), (other, False):
            target.run(subject, target.cells(subject)[:1], thorough=thorough)
    limits = (tmp_path / "limits").read_text().split()
    assert limits[0] == limits[-1] == "10" and "2" in limits and "50" in limits


def test_the_long_limit_is_waited_out_once_for_each_hang(wrapped, tmp_path):
    script = f'if grep -q 4242 "$1"; then ulimit -t >> {tmp_path}/limits; kill -XCPU $$; fi'
    with Judge([wrapped(script)]) as judge:
        for text in "4242", "4242", "4242, 1":
            (failure,) = judge.check(Subject.parse(Source(f"begin write({text}) end.")))
            assert failure.signature.detail == "compiler"
    assert (tmp_path / "limits").read_text().split().count("50") == 2


def test_a_damaged_neighbour_makes_the_case_invalid(tmp_path, clean_judge):
    write_case(path := tmp_path / "case.mica", Case("begin end.\n", neighbours=(Source("begin x end."),)))
    result = check_case(path, clean_judge)
    assert result.status is Status.INVALID and "neighbour 1, line 1" in result.problems[0]


def test_from_the_campaign_to_a_known_failure(wrapped, mica_fuzz, tmp_path):
    target = "--target=" + wrapped(f"""if grep -q p1_main "$1"; then {CRASH}; fi""", "batch = 3")
    (tmp_path / "small.toml").write_text('format = 1\nnever = ["kernels", "damage"]\n')

    def campaign(seed):
        options = ["--profile=small.toml", "--size=3", "--count=6", "-j1", "--json"]
        done = mica_fuzz("run", target, *options, f"--seed={seed}")
        return done.returncode, json.loads(done.stdout)

    status, summary = campaign(1)
    (finding,) = summary["findings"]
    assert (status, finding["count"], finding["stage"]) == (1, 2, "shrunk") and finding["tokens"] < 20
    assert "p1_main" in Path(finding["report"]).read_text()
    (case,) = (tmp_path / "corpus").iterdir()
    assert "format = 2" in case.read_text() and len(read_case(case).neighbours) == 1
    assert mica_fuzz("check", case, target).returncode == 1
    assert (
        len(json.loads(mica_fuzz("reduce", case, target, "-o", "r.mica", "--json").stdout)["neighbours"]) == 1
    )
    assert mica_fuzz("known", case, target, "--reason=reported").returncode == 0
    status, summary = campaign(2)
    assert (status, [(each["count"], each["unshrunk"]) for each in summary["findings"]]) == (0, [(3, 0)])
