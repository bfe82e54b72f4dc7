"""Whatever goes wrong is a finding, a warning or status 2, and only a compiler's fault enters the corpus."""

import errno
import os
import signal
import time
from itertools import count
from xml.etree import ElementTree

import pytest

from fuzz.campaign.store.folder import read_campaign
from fuzz.campaign.time_limits import Deadline
from fuzz.corpus.case import Case, RecordedRun
from fuzz.corpus.check import Status
from fuzz.corpus.files import read_case, write_case
from fuzz.corpus.record import mark_case
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.generate import Sample
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.report.document import summary_document
from fuzz.results.finding import Stage
from fuzz.results.shard import Shard, program_seed
from fuzz.subject import Source
from fuzz.targets.base import Abort, CellResult
from mica.syntax.parser import parse

XOR = "var a: int32; begin write(a xor a) end."
DIV = "var a: int32; begin write(a div a) end."
PLAIN = "begin write(1) end."


@pytest.fixture
def programs(monkeypatch):
    """Makes these texts the campaign's first programs. The last one repeats."""

    def programs(*texts):
        by_seed = {program_seed(Shard(1), index): text for index, text in enumerate(texts)}

        def generate(seed, _):
            text = by_seed.get(seed, texts[-1])
            return Sample(Source(text, seed=seed), parse(text))

        for module in "judging", "shrinking":
            monkeypatch.setattr(f"fuzz.campaign.workers.{module}.generate", generate)

    return programs


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "out-corpus").mkdir()
    return folder


def mark(corpus, toy, text):
    (corpus / "known.mica").write_text(text)
    assert mark_case(corpus / "known.mica", Judge([toy]), "reported").status is Status.KNOWN


def crash_if(toy, condition):
    works, crash = toy.run, Abort(Kind.COMPILER_CRASH, "it crashes", "assertion failed")

    def run(subject, cells, *, thorough=False):
        return (
            [CellResult(cell, abort=crash) for cell in cells] if condition(subject) else works(subject, cells)
        )

    toy.run = run


def test_a_known_crash_in_every_program_is_not_green(campaign, toy, programs, corpus):
    programs(PLAIN)
    crash_if(toy, lambda subject: True)
    mark(corpus, toy, "begin end.")
    overview = campaign(count=5)
    assert (overview.tally.cells, overview.tally.runs, overview.exit_status) == (10, 0, 2)
    assert overview.errors == ["nothing was tested: known failures kept every generated program from running"]


def test_one_target_that_runs_nothing_is_not_covered_by_another(campaign, toy, programs, monkeypatch):
    programs(PLAIN)
    idle = type(toy)()
    idle.name, idle.cells = "idle", lambda subject: []
    monkeypatch.setattr("fuzz.judge.judge.open_target", lambda name, _: idle if name == "idle" else toy)
    overview = campaign(count=2, targets=("toy", "idle"))
    assert overview.exit_status == 2 and "nothing was tested with idle" in overview.errors[0]


def test_every_failure_of_a_known_bug_is_examined_and_one_is_kept(campaign, toy, programs, corpus):
    programs(*[XOR] * 20, PLAIN)
    toy.bugs = {" xor ": "fold"}
    mark(corpus, toy, XOR)
    overview = campaign(count=40)
    (known,) = overview.findings
    assert (overview.verdict, known.count, known.unshrunk) == ("Clean: no new finding in 40 programs", 21, 0)
    assert (overview.exit_status, summary_document(overview)["known_by_signature"]) == (0, 0)
    assert "known failures block up to 50% of the programs" in overview.warnings[0]
    assert len(read_campaign(overview.folder).hits) == 1
    assert list((overview.folder / "findings").glob("*.md")) == [known.report]


@pytest.mark.parametrize(("second", "unexamined"), [(XOR, 4), (DIV, 0)], ids=["one bug", "two bugs"])
def test_a_pass_is_only_sampled_once_it_repeats_one_bug(campaign, toy, programs, second, unexamined):
    programs(XOR, second, XOR)
    toy.bugs = {" xor ": "fold", " div ": "fold"}
    assert sum(each.unshrunk for each in campaign(count=9, jobs=2).findings) == unexamined


def test_a_crash_that_names_its_place_is_only_sampled(campaign, toy, programs):
    programs(PLAIN)
    crash_if(toy, lambda subject: "write" in subject.text)
    (finding,) = campaign(count=5).findings
    assert (finding.count, finding.unshrunk) == (5, 3)


def test_one_late_failure_behind_a_known_signature_is_found(campaign, toy, programs, corpus):
    programs(*[XOR] * 22, DIV, XOR)
    toy.bugs = {" xor ": "fold", " div ": "fold"}
    mark(corpus, toy, XOR)
    overview = campaign(count=26, jobs=2)
    (new,), (known,) = overview.new_findings, overview.known_findings
    assert (new.program, new.likely_same_as, known.count) == (22, (known.name,), 26)


def test_a_known_bug_does_not_explain_a_cell_in_which_its_case_passes(campaign, toy, programs, corpus):
    programs("var a: int32; begin write(a xor a); write(a and a) end.")
    toy.bugs, toy.unoptimized_bugs = {" and ": "toy"}, [" xor "]
    mark(corpus, toy, XOR)
    (new,) = campaign(count=1).new_findings
    assert [str(cell) for cell in new.evidence.failure.cells] == ["toy-O3"]
    assert " and " in new.evidence.case.text and " xor " not in new.evidence.case.text


@pytest.mark.parametrize("statements", ["write(a xor a); write(a and a)", "write(a and a); write(a xor a)"])
def test_a_known_bug_does_not_hide_another_in_the_same_program(campaign, toy, programs, corpus, statements):
    programs(f"var a: int32; begin {statements} end.")
    toy.bugs = {" xor ": "fold", " and ": "fold"}
    mark(corpus, toy, XOR)
    (new,) = campaign(count=1).new_findings
    assert " and " in new.evidence.case.text and " xor " not in new.evidence.case.text


def test_shrinking_does_not_slide_into_a_known_bug(campaign, toy, programs, corpus):
    programs("var a: int32; begin write(a >= a) end.")
    toy.bugs = {" = ": "fold", " >= ": "fold"}
    mark(corpus, toy, "begin write(0 = 0) end.")
    (new,) = campaign(count=1).new_findings
    assert " >= " in new.evidence.case.text


@pytest.mark.parametrize("limit", ["deadline", "shrink time"])
def test_a_failure_that_was_not_examined_is_saved_and_not_known(campaign, toy, programs, corpus, limit):
    late = "var a: int32; begin write(a xor 12345) end."
    programs(late)
    toy.bugs = {" xor ": "fold"}
    mark(corpus, toy, XOR)
    stall = expire_and_hang if limit == "deadline" else forever
    toy.before_run = lambda subject, thorough: thorough and subject.text == late and stall()
    options = {"deadline": Expiring(0, 3600)} if limit == "deadline" else {"shrink_seconds": 0.5}
    overview = campaign(count=2, **options)
    (new,) = overview.new_findings
    saved = [*overview.folder.glob("unexamined/*"), new.case]
    assert overview.exit_status == 1
    assert [read_case(path).text.strip() for path in saved] == [late] * overview.tally.programs


def test_a_listed_bug_does_not_excuse_a_failure_whose_examination_was_given_up(
    campaign, toy, programs, corpus, monkeypatch
):
    programs(XOR)
    toy.bugs, toy.identify = {" xor ": "fold"}, lambda signature: "the xor bug"
    mark(corpus, toy, XOR)
    monkeypatch.setattr("fuzz.campaign.workers.shrinking.Remainders", lambda *_: os._exit(3))
    (new,) = campaign(count=1).new_findings
    assert "Shrinking was given up" in new.evidence.notes[0]


@pytest.mark.parametrize(("recorded", "status"), [("0", 0), ("1", 1)])
def test_a_listed_bug_excuses_an_ordinary_case_only_if_its_record_is_right(
    campaign, toy, programs, corpus, recorded, status
):
    programs(PLAIN)
    toy.bugs, toy.identify = {" xor ": "fold"}, lambda signature: "the xor bug"
    mark(corpus, toy, XOR)
    write_case(corpus / "ordinary.mica", Case(XOR, (RecordedRun("", recorded, "normal end"),)))
    assert campaign(count=1).exit_status == status


def test_a_crash_at_a_known_site_is_new_if_its_program_lacks_what_the_case_has(
    campaign, toy, programs, corpus
):
    programs(PLAIN, XOR, DIV, XOR)
    crash_if(toy, lambda subject: " xor " in subject.text or " div " in subject.text)
    mark(corpus, toy, XOR)
    overview = campaign(count=4)
    (new,), (known,) = overview.new_findings, overview.known_findings
    assert " div " in new.evidence.case.text and known.count == 3


def test_a_case_that_is_not_built_is_skipped(campaign, toy, programs, corpus):
    programs(PLAIN)
    (corpus / "divides.mica").write_text(DIV)
    cells = toy.cells
    toy.omitted_features = frozenset({"division"})
    toy.cells = lambda subject: [] if " div " in subject.text else cells(subject)
    overview = campaign(count=1)
    assert (overview.corpus_counts["skipped"], overview.corpus_counts["passed"]) == (1, 0)
    skipped = ElementTree.parse(overview.folder / "junit.xml").find(".//skipped")
    assert skipped.get("message") == "not built by toy, which omits division"


def test_a_dangling_link_is_no_empty_corpus(campaign, tmp_path):
    (tmp_path / "link").symlink_to("gone")
    for corpus in "link", "link/below":
        with pytest.raises(SetupError, match="dangling link"):
            campaign(corpus=tmp_path / corpus)


def test_an_emptied_journal_does_not_start_afresh(campaign, programs):
    programs(PLAIN)
    (campaign(count=1).folder / "journal.sqlite").write_bytes(b"")
    with pytest.raises(SetupError, match="damaged: it is empty"):
        campaign(count=2)


@pytest.mark.parametrize("phase", range(3))
def test_a_crash_on_every_third_call_is_one_flaky_finding(campaign, toy, programs, phase):
    programs(XOR)
    calls = count(phase)
    crash_if(toy, lambda subject: next(calls) % 3 == 0)
    (finding,) = campaign(count=12).findings
    assert finding.flaky and "parser" not in finding.report.read_text()


def test_a_failure_in_screening_that_does_not_repeat_is_a_flaky_finding(campaign, toy, programs):
    programs(PLAIN)
    crash = Abort(Kind.COMPILER_CRASH, "it crashes", "assertion failed")
    toy.can_screen, toy.screen = True, lambda subject: [CellResult(toy.cells(subject)[1], abort=crash)]
    (finding,) = campaign(count=1, profile=Profile(size=3, inputs=1, screened=1)).findings
    assert finding.flaky and finding.signature.kind is Kind.COMPILER_CRASH


def disk_is_full():
    raise OSError(errno.ENOSPC, "No space left on device", "/tmp/case.c")


@pytest.mark.parametrize("task", ["judging", "shrinking", "corpus"])
@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (disk_is_full, "/tmp/case.c: No space left on device"),
        (lambda: bytes(1 << 60), "out of memory"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "something outside mica-fuzz killed them"),
        (lambda: os.kill(os.getpid(), signal.SIGTERM), "something outside mica-fuzz killed them"),
    ],
    ids=["disk", "memory", "SIGKILL", "SIGTERM"],
)
def test_trouble_with_the_machine_blames_no_compiler(campaign, toy, programs, corpus, task, trouble, message):
    programs(XOR)
    toy.bugs = {" xor ": "fold"} if task == "shrinking" else {}
    toy.before_run = lambda subject, thorough: (thorough or task != "shrinking") and trouble()
    if task == "corpus":
        (corpus / "old.mica").write_text(PLAIN)
    before = list(corpus.iterdir())
    with pytest.raises(SetupError, match=message):
        campaign(count=1)
    contents = read_campaign(corpus.with_name("out"))
    assert list(corpus.iterdir()) == before
    assert not any(hit.harness for hit in contents.hits) and not any(case.status for case in contents.cases)


def test_trouble_that_passes_is_a_warning(campaign, toy, programs, tmp_path):
    programs(PLAIN)
    once = tmp_path / "once"
    toy.before_run = lambda *_: once.exists() or once.touch() or disk_is_full()
    overview = campaign(count=2)
    assert (overview.exit_status, overview.tally.programs) == (0, 2)
    assert overview.warnings == ["1 worker died, hung or met trouble with the machine"]


def forever(*_):
    time.sleep(3600)


@pytest.mark.parametrize("slow_step", ["confirming", "evidence"])
def test_the_shrink_time_covers_every_step(campaign, toy, programs, slow_step):
    programs(XOR)
    toy.bugs = {" xor ": "fold"}
    if slow_step == "confirming":
        toy.before_run = lambda subject, thorough: thorough and forever()
    else:
        toy.attachments = forever
    overview = campaign(count=1, shrink_seconds=1)
    (finding,) = overview.findings
    assert overview.finished and "--shrink-time ran out" in finding.evidence.notes[-1]


class Expiring(Deadline):
    """It expires when a file appears, so that the tests do not depend on the speed of the machine."""

    @property
    def work_seconds_left(self):
        return 0 if os.path.exists("expired") else 3600


def expire_and_hang(*_):
    open("expired", "w").close()
    forever()


def test_a_deadline_keeps_the_failures_seen_and_can_be_resumed(campaign, toy, programs, corpus):
    programs(XOR)
    toy.bugs = {" xor ": "fold"}
    toy.before_run = lambda subject, thorough: thorough and expire_and_hang()
    overview = campaign(count=3, deadline=Expiring(0, 3600))
    (finding,) = overview.findings
    assert (overview.exit_status, overview.deadline_reached, overview.finished) == (1, True, False)
    assert finding.evidence.stage is Stage.UNSHRUNK and finding.report.is_file()
    assert "stopped at its deadline" in (overview.folder / "summary.md").read_text()
    toy.before_run = lambda *_: None
    resumed = campaign(count=3)
    assert (resumed.finished, resumed.deadline_reached, resumed.findings[0].count) == (True, False, 3)


def test_a_deadline_that_leaves_the_corpus_unchecked_is_not_green(campaign, toy, corpus):
    (corpus / "slow.mica").write_text(PLAIN)
    toy.before_run = expire_and_hang
    overview = campaign(deadline=Expiring(0, 3600))
    assert overview.exit_status == 2 and overview.errors[0] == "the deadline left 1 corpus case unchecked"


def test_a_deadline_does_not_wait_for_a_full_batch_to_see_the_first_failure(campaign, toy, programs):
    programs(XOR, PLAIN)
    toy.bugs, toy.batch_size = {" xor ": "fold"}, 8
    toy.before_run = lambda subject, thorough: subject.text == PLAIN and expire_and_hang()
    assert campaign(deadline=Expiring(0, 3600)).exit_status == 1


def test_a_deadline_that_is_met_changes_nothing(campaign, programs):
    programs(PLAIN)
    overview = campaign(count=2, deadline=Deadline(time.monotonic(), 3600))
    assert (overview.verdict, overview.warnings) == ("Clean: no new finding in 2 programs", [])


def test_a_deadline_covers_the_start_up(campaign, monkeypatch):
    monkeypatch.setattr("fuzz.judge.judge.open_target", forever)
    with pytest.raises(SetupError, match="the deadline came before"):
        campaign(deadline=Deadline(time.monotonic(), 0.2))
