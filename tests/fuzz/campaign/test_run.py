import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from fuzz.campaign.merge import merge_campaigns
from fuzz.campaign.state import Hit
from fuzz.campaign.store.codec import decode, encode
from fuzz.campaign.store.folder import read_campaign
from fuzz.campaign.workers import judging
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.corpus.files import read_case
from fuzz.corpus.record_text import parse_case
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.results.shard import Shard, program_seed
from mica.tree import walk

THIRD = program_seed(Shard(1), 2)


def test_the_tally_is_that_of_the_programs_that_the_seeds_give(campaign):
    overview = campaign(count=12, keep=True, jobs=2)
    samples = [generate(program_seed(Shard(1), index), Profile(size=3, inputs=1)) for index in range(12)]
    tally = overview.tally
    runs = 2 * sum(len(each.inputs) for each in samples)
    assert (tally.programs, tally.cells, tally.runs, overview.exit_status) == (12, 24, runs, 0)
    assert tally.statements == sum(len(list(walk.program_statements(each.program))) for each in samples)
    assert tally.trapped == sum(any(outcome.trap for outcome in each.outcomes) for each in samples)
    assert tally.counter_shares == {"sums": sum("+" in each.text for each in samples) / 12, "never": 0}
    kept = {read_case(path).text for path in (overview.folder / "kept").iterdir()}
    assert kept == {parse_case(each.text).text.rstrip() + "\n" for each in samples}


def test_a_larger_count_continues_with_the_folders_seed(campaign):
    first = campaign(count=4, seed=None)
    second = campaign(count=9, seed=None, jobs=2)
    assert (second.resumed, second.shards) == (4, first.shards)
    assert second.tally == campaign(count=9, seed=first.shards[0].seed, out="whole").tally
    assert campaign(count=1, seed=None, out="other").shards != first.shards


def test_time_is_a_total_and_at_least_one_program_is_tested(campaign):
    assert campaign(count=None, seconds=1e-6).tally.programs == 1
    with pytest.raises(SetupError, match="nothing left to do"):
        campaign(count=None, seconds=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 2}, "seed 1, not 2"),
        ({"shard": (1, 2)}, "shard 1/1, not 1/2"),
        ({"faults": ("x",)}, "fault none, not x"),
        ({"profile": Profile(size=4)}, "profile"),
        ({"count": 2}, "nothing left to do"),
        ({"count": 1}, "nothing left to do"),
        ({"count": 1, "shard": (2, 2), "out": "new"}, "nothing to do"),
    ],
)
def test_refusals(campaign, tmp_path, options, message):
    campaign(count=2)
    before = read_campaign(tmp_path / "out")
    with pytest.raises(SetupError, match=message):
        campaign(**options)
    assert read_campaign(tmp_path / "out") == before


def test_another_target_or_version_is_refused(campaign, toy, monkeypatch):
    campaign(count=1)
    toy.version = "2"
    with pytest.raises(SetupError, match="target version toy 1, not toy 2"):
        campaign()
    toy.name = "other"
    with pytest.raises(SetupError, match="target toy, not other"):
        campaign()
    monkeypatch.setattr("fuzz.campaign.plan.VERSION", "99")
    with pytest.raises(SetupError, match=r"version .*, not 99"):
        campaign()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 7", "format version 7"),
        ("PRAGMA application_id = 0", "not a campaign's journal"),
        ("UPDATE totals SET json = '{}'", "damaged"),
        ("UPDATE totals SET json = CAST(x'ff' AS TEXT)", "damaged"),
        ("DROP TABLE hits", "damaged"),
    ],
)
def test_a_journal_that_cannot_be_read_is_refused(campaign, tmp_path, statement, message):
    campaign(count=1)
    with closing(sqlite3.connect(tmp_path / "out/journal.sqlite", isolation_level=None)) as database:
        database.execute(statement)
    with pytest.raises(SetupError, match=message):
        campaign()


@pytest.mark.parametrize(
    ("name", "message"), [("journal.sqlite", "damaged"), ("index.html", "would overwrite")]
)
def test_other_files_in_the_folder_are_left_alone(campaign, tmp_path, name, message):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine " * 100)
    with pytest.raises(SetupError, match=message):
        campaign()
    assert (tmp_path / "out" / name).read_text() == "mine " * 100


def test_an_edited_target_file_is_refused(campaign, tmp_path):
    (tmp_path / "cc.toml").write_bytes(b'flags = "-O1"\n')
    campaign(count=1, targets=("cc.toml",))
    (tmp_path / "cc.toml").write_bytes(b'flags = "-O1"\r\n')
    assert campaign(count=2, targets=(str(tmp_path / "cc.toml"),)).resumed == 1
    (tmp_path / "cc.toml").write_bytes(b'flags = "-O2"\n')
    with pytest.raises(SetupError, match="target file"):
        campaign(count=3, targets=("cc.toml",))


def test_a_lost_counter_is_flagged_against_the_baseline(campaign, toy):
    earlier = campaign(count=30, out="last night? 100% é").folder
    assert campaign(count=30, seed=2, out="same", baseline=earlier).warnings == []
    toy.counted = "no such text"
    overview = campaign(count=30, seed=2, baseline=earlier)
    (warning,) = overview.warnings
    assert warning.startswith("sums dropped: it fired in 0.0% of programs")
    assert overview.exit_status == 0
    for name in ("index.html", "junit.xml", "summary.md"):
        assert warning in (overview.folder / name).read_text()


def test_shrinking_does_not_use_up_the_time(campaign, toy):
    toy.is_wrong = lambda subject, thorough: subject.source.seed == program_seed(Shard(1), 0)
    toy.before_run = lambda subject, thorough: thorough and time.sleep(0.5)
    overview = campaign(count=None, seconds=0.3)
    totals = read_campaign(overview.folder).totals
    assert 0.3 <= totals.generating_seconds <= totals.usage.seconds - 1


def test_a_worker_that_cannot_set_up_its_target_is_not_a_finding(campaign, toy, monkeypatch):
    coordinator = os.getpid()

    def open_target(name, faults):
        if os.getpid() != coordinator:
            raise SetupError("the compiler has gone")
        return toy

    monkeypatch.setattr("fuzz.judge.judge.open_target", open_target)
    with pytest.raises(SetupError, match="the compiler has gone"):
        campaign()


def test_a_target_that_takes_no_program_is_not_green(campaign, toy):
    toy.cells = lambda subject: []
    overview = campaign(count=2)
    assert overview.exit_status == 2
    assert "nothing was tested" in overview.errors[0]


def test_default_folders(campaign, toy, tmp_path):
    toy.bugs = {"begin": "fold"}
    plain = campaign(count=1, out=None, corpus=None)
    assert plain.findings[0].case.parent == tmp_path / "corpus"
    planted = campaign(count=1, out=None, corpus=None, faults=("x",))
    assert planted.cases == []
    assert planted.findings[0].case.parent == planted.folder / "corpus"
    assert sorted((tmp_path / "campaigns").iterdir()) == [plain.folder, planted.folder]


def test_a_hit_survives_the_journal(campaign, toy, tmp_path):
    toy.bugs = {"begin": "fold"}
    overview = campaign(count=1)
    (hit,) = read_campaign(tmp_path / "out").hits
    assert hit.evidence == overview.findings[0].evidence
    assert decode(Hit, encode(hit)) == hit


def hog():
    held = b"x" * 400_000_000
    time.sleep(60)
    return held


@pytest.mark.parametrize(
    ("mishap", "limits", "message"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGUSR1), WorkerLimits(), "killed by signal 10"),
        (lambda: time.sleep(60), WorkerLimits(task_seconds=1, program_seconds=0), "no answer in 1 s"),
        (hog, WorkerLimits(kill_bytes=390_000_000), "more than 390 MB"),
        (lambda: 1 // 0, WorkerLimits(), "ZeroDivisionError"),
    ],
)
def test_a_program_that_defeats_its_worker_is_reported(
    campaign, toy, tmp_path, monkeypatch, mishap, limits, message
):
    monkeypatch.setattr("fuzz.campaign.coordinator.ATTEMPTS", 2)
    monkeypatch.setattr("fuzz.campaign.workers.local._INSPECTION_SECONDS", 0.1)
    toy.before_run = lambda subject, thorough: subject.source.seed == THIRD and mishap()
    overview = campaign(count=6, limits=limits)
    (finding,) = overview.findings
    assert (overview.tally.programs, finding.program, finding.signature.kind) == (6, 2, Kind.HARNESS_ERROR)
    assert finding.title.startswith("Harness error (")
    assert finding.report.read_text().startswith("# Harness error: ")
    assert message in finding.report.read_text()
    assert read_case(finding.case).text == generate(THIRD, Profile(size=3, inputs=1)).text
    assert not (tmp_path / "out-corpus").exists()


def test_a_worker_whose_commands_keep_ending_is_not_taken_for_hung(campaign, toy, monkeypatch):
    def slow_builds():
        end = time.monotonic() + 3
        while time.monotonic() < end:
            subprocess.run([sys.executable, "-S", "-c", "sum(range(10**6))"], check=True)
            time.sleep(0.1)

    monkeypatch.setattr("fuzz.campaign.workers.local._INSPECTION_SECONDS", 0.1)
    toy.before_run = lambda subject, thorough: subject.source.seed == THIRD and slow_builds()
    overview = campaign(count=6, limits=WorkerLimits(task_seconds=2, program_seconds=0))
    assert (overview.tally.programs, overview.findings) == (6, [])


def test_a_seed_that_defeats_the_generator_is_reported(campaign, monkeypatch):
    monkeypatch.setattr(
        judging, "generate", lambda seed, profile: os._exit(3) if seed == THIRD else generate(seed)
    )
    overview = campaign(count=4)
    (finding,) = overview.findings
    assert overview.tally.programs == 4
    assert f"mica-fuzz gen --seed {THIRD}  # add the campaign's --profile" in finding.report.read_text()


def test_workers_are_recycled_and_their_cpu_time_is_kept(campaign, toy, tmp_path):
    def note(subject, thorough):
        (tmp_path / f"{os.getpid()}.pid").touch()
        while time.process_time() < 0.2:
            pass

    toy.before_run = note
    before = sum(os.times()[2:4])
    usage = campaign(count=3, fail_fast=True, limits=WorkerLimits(recycle_tasks=1)).usage
    assert len(list(tmp_path.glob("*.pid"))) == 3
    assert usage.lost_workers == 0
    assert sum(os.times()[2:4]) - before > 0.55
    workers = usage.cpu_seconds - usage.coordinator_cpu_seconds
    assert workers == pytest.approx(sum(os.times()[2:4]) - before, abs=0.05)
    assert usage.peak_worker_bytes > 10_000_000


def test_merged_shards_equal_the_whole(campaign, toy, tmp_path):
    toy.bugs = {"begin": "fold", "BEGIN": "fold", "Begin": "fold"}
    whole = campaign(count=9)
    shards = [campaign(count=9, shard=(shard, 3), out=f"shard {shard}").folder for shard in (3, 1, 2)]
    merged = merge_campaigns(shards, tmp_path / "night", tmp_path / "collected", None)
    (finding,) = merged.findings
    assert (merged.tally, merged.warnings, merged.exit_status) == (whole.tally, [], 1)
    assert (finding.name, finding.count) == (whole.findings[0].name, 9)
    assert list((tmp_path / "collected").iterdir()) == [finding.case]
    assert finding.report.is_file()
    assert read_campaign(tmp_path / "night").timeline[-1].programs == pytest.approx(9)
    assert merge_campaigns(shards[:2], tmp_path / "part", None, None).warnings == ["shard 2/3 is missing"]
    with pytest.raises(SetupError, match="cannot be resumed"):
        campaign(out="night")


def test_a_merge_of_one_shard_warns_of_the_other(campaign, tmp_path):
    shard = campaign(count=2, shard=(1, 2))
    assert shard.warnings == []
    assert merge_campaigns([shard.folder], tmp_path / "night", None, None).warnings == [
        "shard 2/2 is missing"
    ]


def test_shards_of_different_sizes_can_make_a_whole(campaign, tmp_path):
    shards = [campaign(count=4, shard=shard, out=str(shard)).folder for shard in ((1, 2), (2, 4), (4, 4))]
    assert merge_campaigns(shards, tmp_path / "whole", None, None).warnings == []
    assert merge_campaigns(shards[:2], tmp_path / "part", None, None).warnings == ["shard 4/4 is missing"]


def test_an_unfinished_merge_does_not_offer_to_resume(campaign, toy, tmp_path):
    def interrupt(subject, thorough):
        if subject.source.seed == THIRD:
            os.kill(os.getppid(), signal.SIGINT)

    toy.before_run = interrupt
    stopped = campaign(count=1000)
    assert stopped.warnings == [
        f"the campaign did not come to its end; the same command with --out {stopped.folder} resumes it"
    ]
    merged = merge_campaigns([stopped.folder], tmp_path / "night", None, None)
    assert merged.warnings == ["a shard did not come to its end; resume it, and merge again"]


def test_merge_refuses_what_does_not_fit(campaign, tmp_path):
    half = campaign(count=4, shard=(1, 2), out="half").folder
    quarter = campaign(count=4, shard=(3, 4), out="quarter").folder
    faulty = campaign(count=4, shard=(2, 2), out="faulty", faults=("x",)).folder
    for folders, out, message in [
        ([half, half], "night", "the same programs"),
        ([half, quarter], "night", "the same programs"),
        ([half, faulty], "night", "fault x, not none"),
        ([half, tmp_path / "missing"], "night", "holds no campaign"),
        ([half], "quarter", "already holds a campaign"),
    ]:
        with pytest.raises(SetupError, match=message):
            merge_campaigns(folders, tmp_path / out, None, None)
    assert not (tmp_path / "night").exists()
