"""Times resuming and reporting a large journal.

Two short real campaigns with a planted fault supply a batch's figures and a finding. These are then recorded
over and over, under new seeds, by the code that records a real campaign.
"""

import json
import subprocess
import sys
import time
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.campaign.state import Hit, Step
from fuzz.campaign.store.folder import hold, read_campaign
from fuzz.campaign.store.recorder import Recorder
from fuzz.campaign.tasks import Batch
from fuzz.faults.catalog import all_faults
from fuzz.results.shard import program_seed

SEED = 1
BATCH = 8
BATCHES_PER_FAILURE = 12
SECONDS_PER_PROGRAM = 0.03


def mica_fuzz(*arguments: str) -> tuple[str, float]:
    started = time.monotonic()
    done = subprocess.run([sys.executable, "-m", "fuzz", *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise click.ClickException(done.stderr)
    return done.stdout, time.monotonic() - started


def inflate(folder: Path, programs: int, model: Hit) -> None:
    with hold(folder) as journal:
        contents = journal.load()
        assert contents is not None
        recorder, totals = Recorder(journal, contents, None), contents.totals
        tally = deepcopy(totals.tally)
        for number, start in enumerate(range(BATCH, programs, BATCH)):
            batch = Batch(range(start, start + BATCH), replace(tally, failing=0))
            if number % BATCHES_PER_FAILURE == 0:
                seed = program_seed(totals.shards[0], start)
                hit = replace(model, program=start, position=start, seed=seed, step=Step.WAITING, best=None)
                batch.hits, batch.tally.failing = [hit], 1
            totals.usage.seconds += BATCH * SECONDS_PER_PROGRAM
            for chosen in recorder.record_batch(batch):
                recorder.record_shrunk(chosen.name, model.evidence, 0.0)


@click.command(help=__doc__)
@click.option("--programs", type=click.IntRange(BATCH), default=1_000_000, show_default=True)
@click.option("--fault", help="By default the first of the catalog.")
def main(programs: int, fault: str | None) -> None:
    programs -= programs % BATCH
    with TemporaryDirectory() as scratch, TemporaryDirectory() as other:
        faulty = ("run", "--json", f"--seed={SEED}", f"--fault={fault or all_faults()[0].name}")
        mica_fuzz(*faulty, f"--out={other}", "--fail-fast", "--time=1h")
        run = (*faulty, f"--out={scratch}")
        mica_fuzz(*run, f"--count={BATCH}")
        started = time.process_time()
        inflate(Path(scratch), programs, read_campaign(Path(other)).hits[0])
        recording = (time.process_time() - started) / (programs / BATCH)
        _, reporting = mica_fuzz("report", scratch)
        output, resuming = mica_fuzz(*run, f"--count={programs + 1}")
        summary = json.loads(output)
        size = Path(scratch, "journal.sqlite").stat().st_size
    click.echo(
        f"{summary['resumed']:,} programs, {summary['failing']:,} failing: a journal of {size / 1e6:.2f} MB"
    )
    click.echo(f"recording a batch of {BATCH}: {1000 * recording:.2f} ms of CPU")
    click.echo(f"report: {reporting:.2f} s")
    click.echo(f"resume, judge one more program and report: {resuming:.2f} s")


if __name__ == "__main__":
    main()
