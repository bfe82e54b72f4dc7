import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.campaign.plan import Bounds
from fuzz.campaign.run import Request, run_campaign
from fuzz.campaign.store.folder import read_campaign
from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit
from fuzz.generate.core.profile import Profile
from fuzz.processes.tree import ProcessTree, is_running
from fuzz.targets.base import Attachment, CellResult, Target


class Toy(Target):
    """Answers as the reference does, except that each of `bugs` spoils the programs that contain it."""

    name, version = "toy", "1"

    def __init__(self):
        self.bugs = {}
        """From a piece of text to the pass that is to blame."""
        self.unoptimized_bugs = []
        """Pieces of text that spoil a program at O0, where the others spoil it at O3."""
        self.counted = "+"
        self.before_run = lambda subject, thorough: None

    def cells(self, subject):
        return [Cell("toy", "toy", level) for level in ("O0", "O3")] if subject.program else []

    def run(self, subject, cells, *, thorough=False):
        self.before_run(subject, thorough)
        results = []
        for cell in cells:
            runs = {index: subject.executions[index].outcome for index in subject.conclusive}
            unoptimized = any(text in subject.text for text in self.unoptimized_bugs)
            if self.is_wrong(subject, thorough) if cell.level == "O3" else unoptimized:
                runs = {index: replace(run, output=run.output + "!") for index, run in runs.items()}
            results.append(CellResult(cell, runs, {"sums": subject.text.count(self.counted), "never": 0}))
        return results

    def is_wrong(self, subject, thorough):
        return any(text in subject.text for text in self.bugs)

    def blame(self, subject, mismatch):
        return Culprit(next((name for text, name in self.bugs.items() if text in subject.text), "toy"), True)

    def attachments(self, subject, mismatch):
        return [Attachment("IR", "-before\n+after\n", "diff")]


@pytest.fixture
def toy(monkeypatch):
    """It stands in for any target. Workers are forked, so they see it as it is when the campaign starts."""
    target = Toy()
    monkeypatch.setattr("fuzz.judge.judge.open_target", lambda name, faults: target)
    return target


@pytest.fixture
def campaign(toy, tmp_path, monkeypatch):
    """Runs a campaign of tiny programs against the toy, in this process."""
    monkeypatch.chdir(tmp_path)

    def run(count=20, out="out", fail_fast=False, seconds=None, **options):
        defaults = {"profile": Profile(size=3, inputs=1), "seed": 1, "corpus": tmp_path / f"{out}-corpus"}
        bounds = Bounds(seconds, count, fail_fast)
        folder = out and tmp_path / out
        return run_campaign(Request(bounds=bounds, out=folder, **defaults | options))

    return run


class Command:
    """A real `mica-fuzz` process."""

    def __init__(self, arguments, **options):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "fuzz", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        )

    def finish(self):
        self.output, self.errors = self.process.communicate(timeout=300)
        assert "Traceback" not in self.errors
        return self.process.returncode

    def summary(self, status):
        assert self.finish() == status, self.errors
        return json.loads(self.output)

    def descendants(self):
        return ProcessTree.of(self.process.pid).pids[1:]

    def wait_for(self, folder, condition):
        """Until the journal meets the condition."""
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(SetupError, OSError):
                if condition(contents := read_campaign(folder)):
                    return contents
            time.sleep(0.03)
        self.process.kill()
        pytest.fail(f"the campaign never came that far: {self.process.communicate()}")


@pytest.fixture(scope="session")
def environment():
    """In which a process can import the target `spoiled`."""
    search = filter(None, (str(Path(__file__).parent), os.environ.get("PYTHONPATH")))
    return os.environ | {"PYTHONPATH": os.pathsep.join(search)}


@pytest.fixture(scope="session")
def start(tmp_path_factory, environment):
    started = []
    empty = tmp_path_factory.mktemp("home")

    def start(*arguments):
        started.append(Command(arguments, cwd=empty, env=environment))
        return started[-1]

    yield start
    for command in started:
        command.process.kill()
        command.process.wait()


@pytest.fixture(scope="session")
def all_end():
    def all_end(pids):
        deadline = time.monotonic() + 20
        while any(map(is_running, pids)) and time.monotonic() < deadline:
            time.sleep(0.02)
        stray = list(filter(is_running, pids))
        for pid in stray:
            os.kill(pid, signal.SIGKILL)
        return not stray

    return all_end


@pytest.fixture(scope="session")
def essence():
    """What must be the same in two JSON summaries, however the work was divided or interrupted."""

    def essence(summary):
        totals = (
            "programs",
            "failing",
            "trapped",
            "statements",
            "tokens",
            "runs",
            "productions",
            "trap_kinds",
        )
        findings = [
            (each["kind"], each["pass"], each["seed"], each["count"], Path(each["case"]).read_text())
            for each in summary["findings"]
        ]
        return {key: summary[key] for key in (*totals, "counter_shares")}, findings

    return essence


@pytest.fixture(scope="session")
def faulty_run():
    """The arguments of a small campaign in which some programs fail."""
    common = ("run", "--json", "--seed=1", "--count=16", "--size=4", "--target=spoiled:Spoiled")
    return lambda out: (*common, "--out", out, "--corpus", out / "corpus")


@pytest.fixture(scope="session")
def undisturbed(start, faulty_run, tmp_path_factory):
    summary = start(*faulty_run(tmp_path_factory.mktemp("calm") / "a night"), "--jobs=1").summary(1)
    assert summary["findings"]
    return summary
