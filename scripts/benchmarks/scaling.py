"""One job against two: throughput, the coordinator's share of the CPU, and memory over time."""

import json
import random
import re
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click

from fuzz.cli.options import DURATION
from fuzz.processes.tree import ProcessTree

PERIODS = 6


@dataclass(frozen=True, slots=True)
class Sample:
    coordinator_bytes: int
    worker_bytes: float
    """With the processes that it started; the mean over the workers."""


def resident_bytes(pid: int) -> int:
    with suppress(OSError):
        if found := re.search(r"^VmRSS:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE):
            return int(found[1]) << 10
    return 0


def watch(jobs: int, seconds: float, seed: int) -> tuple[dict[str, Any], list[Sample]]:
    with TemporaryDirectory() as scratch, Path(scratch, "summary.json").open("w+") as output:
        command = [sys.executable, "-m", "fuzz", "run", "--json", f"--seed={seed}", f"--jobs={jobs}"]
        command += [f"--time={seconds}s", f"--out={scratch}/out", f"--corpus={scratch}/corpus"]
        campaign = subprocess.Popen(command, stdout=output)
        samples = []
        while campaign.poll() is None:
            own, *others = map(resident_bytes, ProcessTree.of(campaign.pid).pids)
            samples.append(Sample(own, sum(others) / jobs))
            time.sleep(min(2.0, seconds / (4 * PERIODS)))
        if campaign.returncode:
            raise click.ClickException(f"the campaign was not clean; repeat it with --seed {seed}")
        output.seek(0)
        return json.load(output), samples


@click.command(help=__doc__)
@click.option("--time", "seconds", type=DURATION, default="2m", show_default=True, help="Of each campaign.")
@click.option(
    "--jobs",
    "runs",
    type=click.IntRange(1),
    multiple=True,
    default=(1, 2),
    help="Once for each campaign. By default 1 and 2.",
)
@click.option("--seed", type=int, help="By default a fresh one.")
def main(seconds: float, runs: tuple[int, ...], seed: int | None) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    click.echo(f"seed {seed}")
    rates = []
    for jobs in runs:
        summary, samples = watch(jobs, seconds, seed)
        rates.append(summary["programs"] / summary["seconds"])
        click.echo(
            f"--jobs {jobs}: {summary['programs']:,} programs in {summary['seconds']:.0f} s,"
            f" {rates[-1]:.2f} a second, {summary['programs_per_cpu_second']:.2f} per CPU second;"
            f" coordinator {summary['coordinator_cpu_seconds'] / summary['cpu_seconds']:.2%} of the CPU;"
            f" worker peak {summary['peak_worker_bytes'] / 1e6:.0f} MB"
        )
    if len(runs) > 1:
        click.echo(f"{runs[-1]} jobs against {runs[0]}: {rates[-1] / rates[0]:.2f} times the throughput")
    click.echo("period   coordinator MB   worker MB   its largest   (median resident size, last campaign)")
    for period in range(PERIODS):
        part = samples[period * len(samples) // PERIODS : (period + 1) * len(samples) // PERIODS]
        coordinator = median(sample.coordinator_bytes for sample in part) / 1e6
        workers = [sample.worker_bytes / 1e6 for sample in part]
        click.echo(
            f"{period + 1}/{PERIODS}   {coordinator:17.0f}   {median(workers):9.0f}   {max(workers):11.0f}"
        )


if __name__ == "__main__":
    main()
