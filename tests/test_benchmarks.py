"""The benchmarks reach into the packages, so these keep them running. No test here judges a time."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def bench(name, *arguments, **environment):
    command = [sys.executable, "-P", "-m", f"scripts.benchmarks.{name}", *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_coverage_lists_what_no_valid_program_reaches():
    done = bench("coverage", "--count=1", "--seed=1")
    assert done.returncode == 0, done.stderr
    assert re.search(r"^mica/opt/pipeline.py:\d+: never true: name not in PASSES", done.stdout, re.MULTILINE)
    counts = re.search(r"Of ([\d,]+) branches, the corpus reaches ([\d,]+)", done.stdout).groups()
    branches, reached = (int(each.replace(",", "")) for each in counts)
    assert branches / 2 < reached < branches


def test_faults_tells_which_of_the_planted_faults_each_failure_needs():
    done = bench(
        "faults", "divisor-in-rdx", "phi-swap-overwrites", "--seeds=1", "--seed=1", "--without=corpus"
    )
    assert done.returncode == 0, done.stderr
    assert "groups of faults: 1" in done.stdout
    assert re.search(r"^broad \(2\) +2/2 ", done.stdout, re.MULTILINE)


def test_speed_names_a_missing_peer_and_measures_the_rest(tmp_path):
    done = bench("speed", "counters", "stages", "--time=0.5s", "--seed=1", PATH=str(tmp_path))
    assert done.returncode == 1 and done.stderr.endswith("not measured: counters\n")
    assert "apt install csmith libcsmith-dev" in done.stdout
    shares = [float(share) for share in re.findall(r" ms +([\d.]+)%$", done.stdout, re.MULTILINE)]
    assert 99 < sum(shares) < 101 and "times LLVM's own share" in done.stdout


def test_shrink_names_a_missing_peer(tmp_path):
    done = bench("shrink", PATH=str(tmp_path))
    assert done.returncode == 1 and "apt install cvise creduce" in done.stderr


def test_shrink_counts_the_calls_that_reach_its_judge():
    done = bench("shrink", "divisor-in-rdx", "--no-peers", "--seed=1")
    assert done.returncode == 0, done.stderr
    before = int(re.search(r"; ([\d,]+) tokens", done.stdout)[1].replace(",", ""))
    calls, after = map(int, re.search(r"--test +(\d+) calls +(\d+) tokens", done.stdout).groups())
    assert calls > 1 and after < before / 4


def test_minimums_counts_what_the_programs_owe():
    done = bench("minimums", "--count=5", "--seed=1")
    assert done.returncode == 0, done.stderr
    assert re.search(
        r"^loads_forwarded +[\d.]+% of programs, [1-9]\d* changes required", done.stdout, re.MULTILINE
    )


def test_backends_times_every_cell():
    done = bench("backends", "cells", "--count=1")
    assert done.returncode == 0, done.stderr
    assert len(re.findall(r"^(?:x86 |llvm) O[0-3] +[\d.]+ ms$", done.stdout, re.MULTILINE)) == 8


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("backends cells --count=0", "'--count'"),
        ("faults no-such-fault", "no planted fault is named"),
        ("journal --programs=1", "'--programs'"),
        ("minimums --count=0", "'--count'"),
        ("minimums --fault=no-such-fault", "no planted fault is named"),
        ("minimums --fault=comments-do-not-nest", "a fault of the front end"),
        ("scaling --jobs=0", "'--jobs'"),
        ("soak --fault=no-such-fault", "no planted fault is named"),
    ],
)
def test_a_wrong_option_is_refused_in_plain_words(command, message):
    done = bench(*command.split())
    assert done.returncode != 0
    assert message in done.stderr and "Traceback" not in done.stderr
