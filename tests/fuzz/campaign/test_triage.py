import os
import shlex
import signal
import time
from dataclasses import replace
from itertools import count

import pytest
from click.testing import CliRunner

from fuzz.campaign.store import publisher
from fuzz.campaign.triage.constructs import constructs_of, details_of, skeleton_of
from fuzz.campaign.workers import shrinking
from fuzz.cli import known
from fuzz.corpus.case import KnownFailure
from fuzz.corpus.check import Status
from fuzz.corpus.files import read_case, write_case
from fuzz.generate import Sample, generate
from fuzz.generate.core.profile import Profile
from fuzz.report.document import summary_document
from fuzz.report.terminal import terminal_summary
from fuzz.results.finding import Stage
from fuzz.results.shard import Shard, program_seed
from fuzz.shrink import ShrunkFailure
from fuzz.subject import Source, Subject
from mica.syntax.lexer import count_tokens
from mica.syntax.parser import parse


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("var Y: int8; { hi } begin y := $FF + y end.", True),
        ("var x: uint8; begin x := 1 + x end.", False),
        ("var x: int8; begin x := 1 - x end.", False),
        ("var x: int8; begin x := 1 + y end.", False),
        ("var x: int8; begin x := x + x end.", False),
    ],
)
def test_skeletons_ignore_only_names_and_literals(other, same):
    assert (skeleton_of("var x: int8; begin x := 1 + x end.") == skeleton_of(other)) is same


@pytest.mark.parametrize(
    ("other", "same_constructs", "same_details"),
    [
        ("var b, c: int32; begin read(b); c := b div 8; writeln(c) end.", True, True),
        ("var a: int32; begin write(a mod 2) end.", False, False),
        ("var a: int32; begin write(a div 3) end.", True, False),
        ("var a: int32; begin write(2 div a) end.", True, False),
        ("var a: uint32; begin write(a div 2) end.", True, False),
        ("var a: int32; begin write(a * 2) end.", False, False),
        ("var a: int32; begin while true do write(a div 2) end.", False, False),
    ],
)
def test_a_program_is_described_without_how_it_is_observed(other, same_constructs, same_details):
    one, other = parse("var a: int32; begin write(a div 2) end."), parse(other)
    assert (constructs_of(one) == constructs_of(other)) is same_constructs
    assert (details_of(one) == details_of(other)) is same_details


def test_every_program_of_a_finding_enters_the_corpus_and_is_marked_with_it(campaign, toy, monkeypatch):
    texts = ["begin write(0 div 1) end.", "begin write(0 mod 1) end.", "begin if 0 div 1 = 0 then end."]
    toy.bugs = {" div ": "fold", " mod ": "fold"}
    seeds = [program_seed(Shard(1), index) for index in range(6)]

    def program(seed, _):
        text = texts[seeds.index(seed) % 3]
        return Sample(Source(text, seed=seed), parse(text))

    monkeypatch.setattr("fuzz.campaign.workers.judging.generate", program)
    monkeypatch.setattr(
        shrinking, "shrink_failure", lambda *given, **_: ShrunkFailure(*given[:2], 1, False, True)
    )
    overview = campaign(count=6)
    (finding,) = overview.findings
    corpus = finding.case.parent
    assert (finding.count, len(finding.variants)) == (6, 2)
    for page in finding.report, overview.folder / "index.html":
        assert all(text in page.read_text() for text in texts)
    for folder in finding.report.parent, corpus:
        assert {read_case(path).text.strip() for path in folder.glob("*.mica")} == set(texts)

    unvaried = Profile(size=3, inputs=1, variations=0)
    (unmarked,) = campaign(count=6, out="second", corpus=corpus, profile=unvaried).findings
    assert (unmarked.cases, unmarked.count) == ([finding.case, *sorted(finding.cases[1:])], 9)

    (command,) = [line for line in terminal_summary(overview).splitlines() if "mica-fuzz known" in line]
    arguments = shlex.split(command.partition("mica-fuzz known")[2])
    assert CliRunner().invoke(known.command, arguments).exit_code == 0
    third = campaign(count=6, out="third", corpus=corpus, profile=unvaried)
    assert (third.exit_status, [each.count for each in third.findings]) == (0, [9])


def test_a_bug_in_every_program_is_one_finding_with_a_count(campaign, toy, tmp_path):
    toy.bugs = {".": "fold"}
    # A damaged text that is still valid would be one more failing program.
    profile = Profile(size=3, inputs=1, never=("damage",))
    overview = campaign(count=40, profile=profile)
    (finding,) = overview.findings
    assert (finding.count, finding.unshrunk, finding.program) == (40, 32, 0)
    assert len(list((tmp_path / "out/unexamined").iterdir())) == 32
    assert "32 failures with the signature of a new finding went unexamined" in overview.warnings[0]
    assert (overview.tally.failing, overview.exit_status) == (40, 1)
    assert finding.evidence.stage is Stage.SHRUNK
    assert list((tmp_path / "out-corpus").iterdir()) == [finding.case]
    assert sorted((tmp_path / "out/findings").iterdir()) == [
        finding.report,
        finding.report.with_suffix(".mica"),
    ]
    case = read_case(finding.case)
    whole = generate(case.seed, profile)
    assert count_tokens(case.text) == finding.evidence.tokens < 10 < count_tokens(whole.text)


@pytest.fixture
def xor_or_div(monkeypatch):
    """Each program has one of the two operators, whatever the generator would make of its seed."""

    def program(seed, _):
        text = f"var a: int32; begin read(a); write(7); write(a {('xor', 'div')[seed % 2]} 3) end."
        return Sample(Source(text, ("5",), seed=seed), parse(text))

    monkeypatch.setattr("fuzz.campaign.workers.judging.generate", program)


def test_two_bugs_in_one_pass_are_both_reported(campaign, toy, xor_or_div):
    toy.bugs = {" xor ": "fold", " div ": "fold"}
    texts = [finding.evidence.case.text for finding in campaign(count=40).findings]
    assert all(any(bug in text for text in texts) for bug in toy.bugs)


def test_likely_duplicates_stand_together_and_every_report_says_so(campaign, toy, monkeypatch):
    seeds = [program_seed(Shard(1), index) for index in range(3)]

    def program(seed, _):
        text = f"var a: int32; begin write(a {('xor', 'shl', 'div')[seeds.index(seed)]} a) end."
        return Sample(Source(text, seed=seed), parse(text))

    monkeypatch.setattr("fuzz.campaign.workers.judging.generate", program)
    toy.bugs = {" xor ": "fold", " shl ": "gvn", " div ": "fold"}
    overview = campaign(count=3)
    first, second, other = overview.findings
    assert [each.program for each in overview.findings] == [0, 2, 1]
    assert (first.likely_same_as, second.likely_same_as, other.likely_same_as) == (
        (second.name,),
        (first.name,),
        (),
    )
    assert summary_document(overview)["findings"][0]["likely_same_as"] == (second.name,)
    for text in (
        terminal_summary(overview),
        first.report.read_text(),
        (overview.folder / "summary.md").read_text(),
    ):
        assert f"may be the same bug as {second.name}" in text.replace("`", "")


def test_findings_do_not_depend_on_the_number_of_jobs(campaign, toy, xor_or_div):
    toy.bugs = {" xor ": "fold", " div ": "gvn"}
    one, three = campaign(out="one", jobs=1), campaign(out="three", jobs=3)
    assert one.tally == three.tally
    assert {finding.signature.culprit.name for finding in one.findings} == {"fold", "gvn"}
    assert [(each.name, each.count, each.unshrunk, each.evidence) for each in one.findings] == [
        (each.name, each.count, each.unshrunk, each.evidence) for each in three.findings
    ]


def test_a_failure_that_does_not_repeat_is_kept_whole(campaign, toy):
    toy.is_wrong = lambda subject, thorough: not thorough
    (finding,) = campaign(count=1).findings
    case = read_case(finding.case)
    assert finding.flaky
    assert case.text == generate(case.seed, Profile(size=3, inputs=1)).text
    assert "(flaky)" in finding.report.read_text()


def test_a_failure_that_repeats_only_at_times_is_flaky_too(campaign, toy):
    runs = count()
    toy.is_wrong = lambda subject, thorough: thorough or next(runs) % 3 != 2
    (finding,) = campaign(count=1).findings
    assert finding.flaky
    assert finding.evidence.case.text == generate(finding.evidence.case.seed, Profile(size=3, inputs=1)).text


def test_a_failure_of_the_generators_tree_alone_blames_the_parser(campaign, toy):
    toy.is_wrong = lambda subject, thorough: hasattr(subject, "productions")
    (finding,) = campaign(count=1).findings
    assert finding.evidence.stage is Stage.WHOLE
    assert "parser" in finding.report.read_text()


def test_a_crash_of_the_shrinker_loses_nothing(campaign, toy, monkeypatch):
    toy.bugs = {"begin": "fold"}
    monkeypatch.setattr(shrinking, "shrink_failure", lambda *_, **__: 1 // 0)
    (finding,) = campaign(count=1).findings
    assert read_case(finding.case).runs
    assert "ZeroDivisionError" in finding.report.read_text()


def test_an_interrupted_shrink_leaves_its_best_case_outside_the_corpus(campaign, toy, tmp_path, monkeypatch):
    toy.bugs = {"begin": "fold"}
    smaller = "begin write(1) end.\n"

    def shrink_until_interrupted(subject, *_, on_improve, **__):
        on_improve(Subject.parse(replace(subject.source, text=smaller)))
        while [read_case(case).text for case in tmp_path.glob("out/findings/*.mica")] != [smaller]:
            time.sleep(0.02)
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)

    with monkeypatch.context() as patch:
        patch.setattr(shrinking, "shrink_failure", shrink_until_interrupted)
        (finding,) = campaign(count=1).findings
    assert (finding.evidence.stage, read_case(finding.case).text) == (Stage.PARTLY_SHRUNK, smaller)
    assert not (tmp_path / "out-corpus").exists()
    (finding,) = campaign(count=1).findings
    assert (finding.evidence.stage, finding.case.parent.name) == (Stage.SHRUNK, "out-corpus")


def test_fail_fast_stops_at_the_first_finding(campaign, toy):
    toy.bugs = {" div ": "fold"}
    overview = campaign(count=1000, fail_fast=True)
    (finding,) = overview.findings
    assert overview.finished
    assert overview.tally.programs == finding.program + 1
    assert finding.evidence.stage is Stage.SHRUNK


def mark_as_known(finding):
    known = KnownFailure("reported upstream", (finding.signature,))
    write_case(finding.case, replace(read_case(finding.case), known=(known,)))
    return finding.case


@pytest.fixture
def known_case(campaign, toy):
    toy.bugs = {"begin": "fold"}
    return mark_as_known(campaign(count=1, out="first").findings[0])


def test_a_known_failure_fails_nothing_and_does_not_stop_fail_fast(campaign, known_case):
    overview = campaign(count=5, corpus=known_case.parent, fail_fast=True)
    (finding,) = overview.findings
    assert (finding.known, finding.case, finding.count) == ("reported upstream", known_case, 6)
    assert (overview.exit_status, overview.tally.programs) == (0, 5)
    assert list(known_case.parent.iterdir()) == [known_case]


def test_a_known_signature_does_not_hide_another_bug(campaign, toy, xor_or_div):
    toy.bugs = {" xor ": "fold"}
    case = mark_as_known(campaign(count=100, out="first", fail_fast=True).findings[0])
    toy.bugs[" div "] = "fold"
    overview = campaign(count=40, corpus=case.parent)
    (known,) = overview.known_findings
    assert (known.case, known.unshrunk, overview.exit_status) == (case, 0, 1)
    assert {finding.signature for finding in overview.new_findings} == {known.signature}
    assert any(" div " in finding.evidence.case.text for finding in overview.new_findings)


def test_a_known_failure_that_passes_is_flagged(campaign, toy, known_case):
    toy.bugs = {}
    overview = campaign(count=1, corpus=known_case.parent)
    assert overview.warnings == [f"{known_case} is marked as a known failure, but now passes"]
    assert overview.exit_status == 0


def test_a_damaged_case_does_not_hide_a_failing_one(campaign, toy):
    toy.bugs = {" div ": "fold"}
    failing = campaign(count=100, out="first", fail_fast=True).findings[0].case
    (failing.parent / "a.mica").write_text("program broken; begin x end.")
    overview = campaign(count=100, corpus=failing.parent, fail_fast=True)
    assert [case.status for case in overview.cases] == [Status.INVALID, Status.FAILED]
    assert [finding.case for finding in overview.findings] == [failing]
    assert "a.mica:1" in overview.errors[0]
    toy.bugs = {}
    assert campaign(count=1, out="last", corpus=failing.parent).exit_status == 2


def test_many_failing_cases_give_a_small_page_and_reports_that_are_written_once(
    campaign, toy, tmp_path, monkeypatch
):
    (tmp_path / "out-corpus").mkdir()
    for number in range(60):
        (tmp_path / f"out-corpus/{number}.mica").write_text(f"begin write(12345, {number}) end.")
    toy.bugs, written = {"12345": "fold"}, []
    write = publisher.write_finding
    monkeypatch.setattr(publisher, "write_finding", lambda *given: (written.append(given), write(*given)))
    overview = campaign(count=1)
    page = (overview.folder / "index.html").read_text()
    assert len(overview.findings) == 60 <= len(written) < 70
    assert page.count('class="card finding') == 10
    assert all(f"{each.name}" in page for each in overview.findings)
