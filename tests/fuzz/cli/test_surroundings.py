"""The commands among closed pipes, folders without permissions, CPU quotas and noisy compilers."""

import json
import os
import subprocess
import sys

import pytest

from fuzz.cli.cores import usable_cores

NOISY = """
from fuzz.api import Abort, Cell, CellResult, Kind, Target

class Noisy(Target):
    name, version = "noisy", "1"

    def cells(self, subject):
        return [] if "'skip'" in subject.text else [Cell("noisy", "noisy", "O0")]

    def run(self, subject, cells, *, thorough=False):
        if "'crash'" in subject.text:
            abort = Abort(Kind.COMPILER_CRASH, "\\x1b]0;title\\x07\\rgone", "\\x1b]0;detail\\x07")
            return [CellResult(cell, abort=abort) for cell in cells]
        return [CellResult(cell, dict(enumerate(subject.outcomes))) for cell in cells]
"""
TARGET = "--target=noisy:Noisy"
COMMAND = (sys.executable, "-m", "fuzz")


@pytest.fixture(autouse=True)
def cases(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    for name in "crash", "skip", "pass":
        (tmp_path / f"{name}.mica").write_text(f"begin write('{name}') end.")


@pytest.mark.parametrize("command", ["check", "reduce -j1 --time=0.1", "known --reason=\x1b]0;title\x07"])
def test_control_characters_are_escaped(mica_fuzz, command):
    done = mica_fuzz(*command.split(), "crash.mica", TARGET)
    assert r"\x1b]0;detail\x07" in done.stdout
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()


def test_skipped_cases_are_counted_apart_and_are_no_pass(mica_fuzz):
    done = mica_fuzz("check", "skip.mica", "pass.mica", TARGET, "--json")
    totals = json.loads(done.stdout)
    assert (done.returncode, totals["passed"], totals["skipped"]) == (0, 1, 1)
    done = mica_fuzz("check", "skip.mica", TARGET)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (2, "1 case: 1 skipped")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("check pass.mica", 0), ("check crash.mica gone.mica", 2), ("run --count=1 --size=1 -j1", 0)],
)
def test_a_closed_pipe_does_not_change_the_status(tmp_path, arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments.split(), TARGET], cwd=tmp_path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status


@pytest.mark.parametrize(
    ("mode", "arguments", "message"),
    [
        (0o000, "check .", "corpus: cannot read it: Permission denied"),
        (0o444, "check .", "a.mica: cannot read it: Permission denied"),
        (0o555, "run --count=1", "cannot add cases to the corpus corpus: Permission denied"),
    ],
)
def test_a_corpus_without_permissions_is_an_error(tmp_path, unprivileged, mode, arguments, message):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "a.mica").write_text("begin end.")
    corpus.chmod(mode)
    command = [*unprivileged, *COMMAND, *arguments.split(), TARGET]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    corpus.chmod(0o755)
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "campaigns").exists()


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/a/b", {"a/cpu.max": "50000 100000\n", "a/b/cpu.max": "max 100000\n"}, 1),
        (
            "2:cpu,cpuacct:/docker/1f",
            {"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"},
            2,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_the_default_number_of_jobs_respects_a_cpu_quota(tmp_path, monkeypatch, membership, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": f"4:memory:/x\n{membership}\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores
