"""A compiler that sleeps, floods its output or outlives its worker costs little and leaves nothing."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import JudgeBatch, Lost
from fuzz.campaign.workers.local import LocalWorkers
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.failure import Kind
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.processes.tree import ProcessTree, is_running
from fuzz.results.shard import Shard
from fuzz.subject import Source, Subject
from fuzz.targets.external import toolchain
from fuzz.targets.external.process import CommandLimits, run_limited
from fuzz.targets.registry import open_target

LIMITS = CommandLimits(
    cpu_seconds=3600, sleep_seconds=0.5, memory_bytes=0, output_bytes=1000, file_bytes=1000
)


def programs(pattern):
    """One for each letter. Those for an `x` have the operator on which the wrappers here misbehave."""
    return [
        Subject.parse(
            Source(f"var a: int32; begin read(a); write(a {'xor' if letter == 'x' else '+'} {n}) end.")
        )
        for n, letter in enumerate(pattern)
    ]


@pytest.mark.parametrize("script", ["sleep 9999", "while sleep 0.3; do :; done", "kill -STOP $$"])
def test_a_command_that_sleeps_is_stopped(script, tmp_path):
    assert run_limited(["sh", "-c", script], tmp_path, LIMITS).timed_out


def test_a_command_that_waits_for_a_starved_thread_is_not_asleep(tmp_path):
    # The thread is always ready to run, and gets almost no time from a processor that it shares.
    script = """if True:
        import os, threading, time
        def starve():
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
            while time.monotonic() < end:
                os.sched_yield()
        end = time.monotonic() + 1.5
        threading.Thread(target=starve).start()
    """
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*pinned, "timeout", "2", "sh", "-c", "while :; do :; done"]):
        finished = run_limited([*pinned, sys.executable, "-c", script], tmp_path, LIMITS)
    assert (finished.status, finished.timed_out) == (0, False)


@pytest.mark.parametrize(
    ("pattern", "cells", "hangs"),
    [("..x.....", "22122222", 2), ("xxxxxxxx", "10000000", 4)],
)
def test_a_hanging_batch_costs_a_few_hangs_at_one_level(
    pattern, cells, hangs, wrapped, tmp_path, monkeypatch
):
    monkeypatch.setattr(toolchain, "_THOROUGH_FACTOR", 1)
    log = tmp_path / "hangs"
    lines = f"""if grep -q ' ^ ' "$1"; then echo >> "{log}"; sleep 9999; fi"""
    target, subjects = open_target(wrapped(lines, "[levels]\nO0 = []\nO1 = []")), programs(pattern)
    results = target.run_batch(subjects)
    assert "".join(str(len(each)) for each in results) == cells
    assert results[pattern.index("x")][0].abort.kind is Kind.HANG
    assert len(log.read_text()) == hangs


def test_a_compiler_that_only_waits_a_while_loses_no_program(wrapped):
    target = open_target(wrapped("""if grep -q ' ^ ' "$1"; then sleep 1.6; fi"""))
    assert [[result.abort for result in each] for each in target.run_batch(programs("xxx"))] == [[None]] * 3


def test_a_compiler_is_stopped_at_the_limit_on_output(wrapped, tmp_path):
    lines = f"""if grep -q ' ^ ' "$1"; then head -c 50000000 /dev/zero >&2; touch "{tmp_path}/done"; fi"""
    with Judge([wrapped(lines, "[limits]\noutput_mb = 1")]) as judge:
        (failure,) = judge.check(*programs("x"))
    assert failure.witness.message == "the compiler prints more than the limit on output"
    assert not (tmp_path / "done").exists()


def test_a_killed_worker_leaves_neither_its_compiler_nor_its_files(
    wrapped, tmp_path, monkeypatch, wait_until
):
    log, scratch = tmp_path / "pids", tmp_path / "tmp"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    lines = (
        f"""if grep -q 'from seed' "$1"; then timeout 999 sleep 999 & echo $PPID $$ $! > "{log}"; wait; fi"""
    )
    config = WorkerConfig.of([wrapped(lines, "[limits]\nsleep_seconds = 999")], [], Profile(size=3))
    workers = LocalWorkers(config, 1, WorkerLimits())
    try:
        workers.submit(JudgeBatch(Shard(1), range(1)))
        wait_until(lambda: log.exists() and log.read_text())
        worker, *compiler = map(int, log.read_text().split())
        tree = ProcessTree.of(worker)
        assert set(compiler) < set(tree.pids) and tree.peak_bytes() > 0 and os.listdir(scratch)
        os.kill(worker, signal.SIGKILL)
        assert [type(event) for event in workers.wait(120)] == [Lost]
    finally:
        workers.close()
    wait_until(lambda: not any(map(is_running, tree.pids)) and not os.listdir(scratch))
