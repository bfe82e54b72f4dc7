"""Kills a campaign at random, resumes it each time, and compares its end with an undisturbed one's."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from fuzz.campaign.store.folder import read_campaign
from fuzz.errors import SetupError
from fuzz.faults.catalog import all_faults
from fuzz.processes.tree import ProcessTree, is_running

TOTALS = ("programs", "failing", "inconclusive", "trapped", "statements", "tokens", "runs", "productions")
KILLS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGKILL to a worker")


def essence(summary: dict[str, Any], folder: Path) -> dict[str, object]:
    """All that must not depend on interruptions."""
    findings = [
        (each["kind"], each["culprit"], each["seed"], each["count"], Path(each["case"]).read_text("utf-8"))
        for each in summary["findings"]
    ]
    files = sorted(str(path.relative_to(folder)) for path in folder.glob("*/[!.]*"))
    return {**{key: summary[key] for key in TOTALS}, "findings": findings, "files": files}


def summary_of(campaign: subprocess.Popen[str]) -> dict[str, Any]:
    output, errors = campaign.communicate()
    if not output:
        raise click.ClickException(
            f"the campaign gave status {campaign.returncode} and no summary:\n{errors}"
        )
    summary: dict[str, Any] = json.loads(output)
    return summary


def programs_judged(folder: Path) -> int:
    with suppress(SetupError, OSError):
        return read_campaign(folder).totals.tally.programs
    return 0


def kill(campaign: subprocess.Popen[str], how: str, chance: random.Random) -> bool:
    """Whether there was something to kill. Fails if a process outlives the campaign."""
    family = ProcessTree.of(campaign.pid).pids
    if how in signal.Signals.__members__:
        campaign.send_signal(signal.Signals[how])
        campaign.communicate()
        deadline = time.monotonic() + 5
        while stray := list(filter(is_running, family)):
            if time.monotonic() > deadline:
                raise click.ClickException(f"processes {stray} outlived their campaign after {how}")
            time.sleep(0.05)
        return True
    with suppress(ProcessLookupError):
        # A worker leads a session; the rest of the family are sandboxes.
        if workers := [pid for pid in family[1:] if os.getsid(pid) == pid]:
            os.kill(chance.choice(workers), signal.SIGKILL)
            return True
    return False


@click.command(help=__doc__)
@click.option("--kills", default=50, show_default=True)
@click.option("--count", default=600, show_default=True, help="Programs in the campaign.")
@click.option("--seed", type=int, help="For the campaign and the kills. By default a fresh one.")
@click.option("--fault", help="So that kills also hit shrinking. By default the first of the catalog.")
def main(kills: int, count: int, seed: int | None, fault: str | None) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    chance = random.Random(seed)
    # A shell's background job ignores SIGINT, and the campaigns would too until they have started.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-m", "fuzz", "run", "--json", f"--seed={seed}", f"--count={count}"]
    command += [f"--fault={fault or all_faults()[0].name}", "--shrink-time=1h"]

    def start(folder: Path, jobs: int) -> subprocess.Popen[str]:
        arguments = [*command, f"--out={folder}", f"--jobs={jobs}"]
        return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    with TemporaryDirectory() as scratch:
        calm, stormy = Path(scratch, "calm"), Path(scratch, "stormy")
        expected = essence(summary_of(start(calm, 2)), calm)
        done: Counter[str] = Counter()
        campaign = start(stormy, 2)
        while done.total() < kills:
            # Spread over most of the programs. A kill that is overdue often hits a campaign as it starts.
            due = 0.8 * count * done.total() / kills
            while programs_judged(stormy) < due and campaign.poll() is None:
                time.sleep(0.1)
            time.sleep(chance.uniform(0.05, 0.6))
            if campaign.poll() is not None:
                summary_of(campaign)
                raise click.ClickException(f"the campaign ended after {done.total()} kills; raise --count")
            how = chance.choice(KILLS)
            done[how] += kill(campaign, how, chance)
            if campaign.returncode is not None:
                campaign = start(stormy, chance.randint(1, 3))
        summary = summary_of(campaign)
        actual = essence(summary, stormy)

    click.echo(f"seed {seed}; kills: {', '.join(f'{number} {how}' for how, number in sorted(done.items()))}")
    click.echo(f"{summary['programs']} programs, {summary['resumed']} of them before the last start")
    click.echo(f"{summary['failing']} failing, {len(summary['findings'])} findings")
    if differing := [key for key in expected if expected[key] != actual[key]]:
        details = (f"{key}: {expected[key]} undisturbed, {actual[key]} with kills" for key in differing)
        raise click.ClickException("\n".join(details))
    click.echo("totals, findings, cases and files equal the undisturbed one's; no process outlived a kill")


if __name__ == "__main__":
    main()
