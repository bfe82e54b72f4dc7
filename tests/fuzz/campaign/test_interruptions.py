"""Real processes, real signals and the real compiler."""

import os
import resource
import shlex
import signal
from pathlib import Path

import pytest

from fuzz.campaign.state import Step
from fuzz.corpus.files import read_case
from fuzz.errors import SetupError


def is_shrinking(contents):
    return any(hit.step is Step.CHOSEN for hit in contents.hits)


def test_the_reports_command_reproduces_the_finding(start, undisturbed):
    finding = undisturbed["findings"][0]
    report = Path(finding["report"]).read_text()
    assert read_case(Path(finding["case"])).text in report
    assert "```diff" in report
    program, *arguments = shlex.split(report.split("```sh\n")[-1].split("\n")[0])
    assert program == "mica-fuzz"
    arguments[1] = Path(finding["report"]).with_name(arguments[1])
    assert start(*arguments).finish() == 1
    assert start(*arguments[:2]).finish() == 0


def test_a_campaign_ends_as_if_undisturbed(start, faulty_run, undisturbed, essence, all_end, tmp_path):
    killed = start(*faulty_run(tmp_path), "--jobs=2")
    killed.wait_for(tmp_path, is_shrinking)
    family = killed.descendants()
    killed.process.kill()
    assert killed.finish() == -signal.SIGKILL
    assert family
    assert all_end(family)

    # Ctrl-C goes to the whole foreground group.
    for number in (signal.SIGINT, signal.SIGTERM):
        stopped = start(*faulty_run(tmp_path), "--jobs=1")
        assert "resuming after" in stopped.process.stderr.readline()
        family = stopped.descendants()
        os.killpg(stopped.process.pid, number)
        summary = stopped.summary(1)
        assert not summary["finished"]
        assert all_end(family)
        for finding in summary["findings"]:
            assert read_case(Path(finding["case"])).text in Path(finding["report"]).read_text()

    last = start(*faulty_run(tmp_path), "--jobs=2")
    assert "resuming after" in last.process.stderr.readline()
    last.wait_for(tmp_path, lambda _: len(last.descendants()) >= 2)
    os.kill(last.descendants()[0], signal.SIGKILL)
    final = last.summary(1)
    assert (final["resumed"], final["lost_workers"]) == (summary["programs"], 1)
    assert essence(final) == essence(undisturbed)
    for folder in ("corpus", "findings"):
        assert sorted(os.listdir(tmp_path / folder)) == sorted(os.listdir(Path(undisturbed["out"], folder)))


def test_a_folder_in_use_is_refused_but_can_be_reported(start, tmp_path):
    arguments = ("run", "--time=1h", "--jobs=1", "--size=3", "--out", tmp_path)
    holder = start(*arguments)
    holder.wait_for(tmp_path, lambda contents: contents.totals.tally.programs)
    holder.process.send_signal(signal.SIGSTOP)
    second = start(*arguments)
    assert second.finish() == 2
    assert "in use by another process" in second.errors
    holder.process.send_signal(signal.SIGCONT)
    assert start("report", tmp_path).finish() == 0
    assert "Unfinished" in (tmp_path / "index.html").read_text()
    holder.process.terminate()
    assert holder.finish() == 0
    assert holder.output.splitlines()[-1].startswith("Unfinished: no new finding")


def test_a_full_disk_is_one_message_and_loses_nothing(campaign, toy):
    toy.bugs = {" div ": "fold"}
    expected = campaign(count=30, out="calm")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for size in (100, 60_000, 120_000):
        child = os.fork()
        if child == 0:
            status = 1
            try:
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
                with pytest.raises(SetupError, match=r"journal\.sqlite: disk I/O error.*resumes"):
                    campaign(count=30)
                status = 0
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
    resumed = campaign(count=30)
    assert resumed.resumed > 0
    assert resumed.tally == expected.tally
    assert [each.evidence for each in resumed.findings] == [each.evidence for each in expected.findings]
