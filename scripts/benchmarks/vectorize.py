"""How many loops gcc and clang vectorize in generated C programs, for each program and each CPU minute."""

import random
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.corpus.export import Language, export
from fuzz.emit import open_emitter
from fuzz.errors import SetupError
from fuzz.generate.profile_file import load_profile
from scripts.benchmarks.speed_parts.clock import cpu_seconds

FLAGS = ("-std=c11", "-w", "-O3", "-march=x86-64-v3", "-S", "-o", "/dev/null")
LEAST_SHARE = 1 / 3
"""Of the programs, in which each compiler should vectorize a loop."""


@dataclass(slots=True)
class Compiler:
    command: str
    remarks: str
    """The flag that makes it report the loops that it vectorizes."""
    remark: re.Pattern[str]
    """Matches such a report, and captures the loop's place in the source."""
    least_per_minute: int
    loops: list[int] = field(default_factory=list)
    """For each program."""

    @property
    def version(self) -> str:
        done = subprocess.run([self.command, "--version"], capture_output=True, text=True, check=True)
        return done.stdout.partition("\n")[0]

    def compile(self, source: Path) -> None:
        """A loop counts once, however many copies and epilogues of it are vectorized."""
        done = subprocess.run([self.command, *FLAGS, self.remarks, source], capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(f"{self.command} fails on {source.name}:\n{done.stderr[-2000:]}")
        self.loops.append(len(set(self.remark.findall(done.stderr))))


def installed(_context: click.Context, _option: click.Parameter, command: str) -> str:
    if not shutil.which(command):
        raise click.BadParameter(f"there is no program '{command}'")
    return command


@click.command(help=__doc__)
@click.option("--gcc", default="gcc", callback=installed, metavar="PROGRAM", help="By default from PATH.")
@click.option("--clang", default="clang", callback=installed, metavar="PROGRAM", help="By default from PATH.")
@click.option("--count", type=click.IntRange(1), default=300, show_default=True, help="Programs to generate.")
@click.option("--seed", type=click.IntRange(0), help="That of the first program. By default a fresh one.")
@click.option("--profile", help="A profile's name or file. By default that of a campaign.")
def main(gcc: str, clang: str, count: int, seed: int | None, profile: str | None) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    try:
        chosen = load_profile(profile)
    except SetupError as error:
        raise click.BadParameter(str(error), param_hint="--profile") from None
    compilers = [
        Compiler(gcc, "-fopt-info-vec-optimized", re.compile(r":(\d+:\d+): optimized: loop vectorized"), 50),
        Compiler(clang, "-Rpass=loop-vectorize", re.compile(r":(\d+:\d+): remark: vectorized loop"), 120),
    ]
    seconds: defaultdict[str, float] = defaultdict(float)
    in_c = Language(open_emitter("c"), ("--lang", "c"))
    with TemporaryDirectory() as scratch:
        for each in range(seed, seed + count):
            source, start = Path(scratch, f"seed-{each}.c"), cpu_seconds()
            source.write_text(export(each, chosen, in_c), encoding="utf-8")
            seconds["generating"] += cpu_seconds() - start
            for compiler in compilers:
                start = cpu_seconds()
                compiler.compile(source)
                seconds[Path(compiler.command).name] += cpu_seconds() - start
    total = sum(seconds.values())
    spent = ", ".join(f"{name} {amount:.0f}" for name, amount in seconds.items())
    click.echo(f"{count:,} programs from seed {seed}, in {total:.0f} CPU seconds: {spent}")
    met = True
    for compiler in compilers:
        loops, share = sum(compiler.loops), sum(map(bool, compiler.loops)) / count
        per_minute = 60 * loops / total
        met &= share >= LEAST_SHARE and per_minute >= compiler.least_per_minute
        click.echo(
            f"{compiler.version}\n  {loops} loops, in {share:.0%} of programs (aim: {LEAST_SHARE:.0%});"
            f" {per_minute:.0f} a CPU minute (aim: {compiler.least_per_minute})"
        )
    if not met:
        raise click.ClickException("an aim is missed; they are set for gcc 16 and clang 23")


if __name__ == "__main__":
    main()
