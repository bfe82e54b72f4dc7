"""Our shrinker against C-Vise and C-Reduce, on the same failing programs under the same test command.

For each planted fault, the program is the first of a default campaign that fails on the empty input, so that
the test depends on the file alone. The test is a shell script that sends the file to a judge in this process.
The peers see Mica text, and run with --not-c. Every reducer gets one core. CPU seconds are those of the
reducer, of all that it starts, and of the judge.
"""

import random
import select
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.corpus.files import read_case
from fuzz.errors import SetupError
from fuzz.failure import Failure
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.generate.seeds import with_few
from fuzz.judge.judge import Judge
from fuzz.results.shard import Shard, program_seed
from fuzz.subject import Source, Subject
from mica.syntax.lexer import count_tokens

FAULTS = (
    "liveness-one-round",
    "reuse-without-dominance",
    "ssa-misses-read-before-write",
    "constant-divisor-unchecked",
    "fields-alias-each-other",
)
"""A crash, invalid IR, wrong code, a lost trap and a lost optimization."""
PEERS = ("cvise", "creduce")
OURS, BUILT_IN = "mica-fuzz --test", "mica-fuzz, built in"
MOST_PROGRAMS = 2000
CASE, RESULT = "case.mica", "result.mica"
CLIENT = """#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/{port}
printf '%s\\0' "$(<{case})" >&3
read -r status <&3
exit "$status"
"""


@dataclass(frozen=True, slots=True)
class Result:
    calls: int
    tokens: int
    seconds: float


class ResidentTest:
    """Starting a judge for each call would cost a second, and so charge the peers for their many calls."""

    def __init__(self, judge: Judge, failure: Failure, listener: socket.socket) -> None:
        self.judge, self.failure, self.listener = judge, failure, listener

    def holds(self, text: str) -> bool:
        subject = Subject.of_any_text(Source(text))
        return bool(subject.conclusive) and self.judge.reproduce(subject, self.failure) is not None

    def install(self, script: Path) -> None:
        script.write_text(CLIENT.format(port=self.listener.getsockname()[1], case=CASE))
        script.chmod(0o755)

    def serve(self, reducer: subprocess.Popen[bytes]) -> int:
        """Answers until the reducer ends, and gives the number of calls."""
        calls = 0
        while reducer.poll() is None:
            if select.select([self.listener], [], [], 0.05)[0]:
                # A peer kills a test whose answer it no longer wants.
                with self.listener.accept()[0] as client, suppress(ConnectionError):
                    text = b""
                    while not text.endswith(b"\0") and (part := client.recv(1 << 16)):
                        text += part
                    if text.endswith(b"\0"):
                        calls += 1
                        client.sendall(b"0\n" if self.holds(text[:-1].decode(errors="replace")) else b"1\n")
        return calls


def failing_program(judge: Judge, seed: int) -> tuple[str, Failure]:
    for position in range(MOST_PROGRAMS):
        sample = generate(with_few(program_seed(Shard(seed), position), Profile()))
        subject = Subject.parse(Source(sample.text))
        if subject.conclusive and (failures := judge.check(subject)):
            return subject.text, failures[0]
    raise click.ClickException(f"none of {MOST_PROGRAMS:,} programs shows {judge.faults[0]}")


def command_of(reducer: str, fault: str) -> list[str]:
    if reducer in PEERS:
        return [reducer, "--not-c", "--n", "1", "--tidy", "--skip-key-off", "./test.sh", CASE]
    predicate = "--test=./test.sh" if reducer == OURS else f"--fault={fault}"
    return [sys.executable, "-m", "fuzz", "reduce", CASE, predicate, "--jobs=1", f"--output={RESULT}"]


def reduce(reducer: str, text: str, test: ResidentTest) -> Result:
    """Each result is judged again, so a reducer cannot win with a program that does not fail."""
    judge = test.judge
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / CASE).write_text(text, "utf-8")
        test.install(folder / "test.sh")
        start = judge.cpu_seconds
        with (folder / "log").open("wb") as log:
            command = command_of(reducer, judge.faults[0])
            process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        calls = test.serve(process)
        seconds = judge.cpu_seconds - start
        if process.returncode:
            said = (folder / "log").read_text(errors="replace")[-2000:]
            raise click.ClickException(f"{reducer} ended with status {process.returncode}:\n{said}")
        case = read_case(folder / (CASE if reducer in PEERS else RESULT))
    if reducer == BUILT_IN:
        fails = judge.reproduce(Subject.parse(case.source()), test.failure) is not None
    else:
        fails = test.holds(case.text)
    if not fails:
        raise click.ClickException(f"what {reducer} left does not fail:\n{case.text}")
    return Result(calls, count_tokens(case.text), seconds)


def measure(fault: str, seed: int, reducers: Sequence[str]) -> Iterator[tuple[str, Result]]:
    with Judge(faults=[fault]) as judge, socket.create_server(("127.0.0.1", 0)) as listener:
        text, failure = failing_program(judge, seed)
        click.echo(f"{fault}: {failure.signature}; {count_tokens(text):,} tokens, {len(text):,} bytes")
        for reducer in reducers:
            yield reducer, reduce(reducer, text, ResidentTest(judge, failure, listener))


def show(reducer: str, result: Result) -> None:
    calls = "-" if reducer == BUILT_IN else f"{result.calls:,}"
    click.echo(f"  {reducer:22}{calls:>8} calls{result.tokens:>7,} tokens{result.seconds:>9.1f} CPU s")


def total(results: Sequence[Result]) -> Result:
    return Result(
        sum(each.calls for each in results),
        sum(each.tokens for each in results),
        sum(each.seconds for each in results),
    )


def compare(results: dict[str, list[Result]], peers: Sequence[str]) -> None:
    """The better peer is chosen anew for each program and each measure."""
    best = [
        Result(min(r.calls for r in row), min(r.tokens for r in row), min(r.seconds for r in row))
        for row in zip(*(results[peer] for peer in peers), strict=True)
    ]
    theirs, ours, built_in = total(best), total(results[OURS]), total(results[BUILT_IN])
    show("the better peer", theirs)
    larger = sum(mine.tokens > other.tokens for mine, other in zip(results[OURS], best, strict=True))
    click.echo(f"calls: the better peer takes {theirs.calls / ours.calls:.1f} times ours (target: 5)")
    click.echo(f"tokens: ours are more on {larger} of {len(best)} programs (target: 0)")
    click.echo(
        f"CPU time: the better peer takes {theirs.seconds / ours.seconds:.1f} times ours under --test,"
        f" and {theirs.seconds / built_in.seconds:.1f} times ours built in (target: 20)"
    )


@click.command(help=__doc__)
@click.argument("faults", nargs=-1, metavar="[FAULT]...")
@click.option("--seed", type=click.IntRange(0), help="Of the campaign. By default a fresh one.")
@click.option("--peer", "peers", type=click.Choice(PEERS), multiple=True, help="Only this peer.")
@click.option("--no-peers", is_flag=True, help="Only our shrinker, which takes seconds and not minutes.")
def main(faults: tuple[str, ...], seed: int | None, peers: tuple[str, ...], no_peers: bool) -> None:
    peers = () if no_peers else tuple(dict.fromkeys(peers or PEERS))
    if missing := [peer for peer in peers if not shutil.which(peer)]:
        raise click.ClickException(
            f"not installed: {', '.join(missing)}. On Debian, run 'apt install {' '.join(missing)}';"
            " or choose with --peer or --no-peers"
        )
    seed = random.getrandbits(32) if seed is None else seed
    click.echo(f"seed {seed}")
    results: dict[str, list[Result]] = {reducer: [] for reducer in (OURS, BUILT_IN, *peers)}
    try:
        for fault in faults or FAULTS:
            for reducer, result in measure(fault, seed, list(results)):
                show(reducer, result)
                results[reducer].append(result)
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    click.echo("In all")
    for reducer, own in results.items():
        show(reducer, total(own))
    if peers:
        compare(results, peers)


if __name__ == "__main__":
    main()
