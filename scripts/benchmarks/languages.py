"""Programs per CPU second through wasmtime and Go, beside gcc in the same benchmark."""

import json
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from fuzz.cli.options import Whole

_GO_ON_THIS_MACHINE = """\
format = 1
base = {base}
[levels]
noopt = ["-N", "-l"]
opt = []
"""


def campaign(target: str, count: int, seed: int, folder: Path) -> tuple[int, float]:
    """The programs that were tested, and the CPU seconds of all processes, with the start-up proof."""
    options = [f"--target={target}", f"--count={count}", f"--seed={seed}", "--jobs=1", "--json"]
    command = [sys.executable, "-m", "fuzz", "run", *options, "--corpus=corpus", "--out=out"]
    with TemporaryDirectory(dir=folder) as own:
        done = subprocess.run(command, cwd=own, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"the campaign on {target} is not clean:\n{done.stderr.strip()}")
    summary = json.loads(done.stdout)
    return summary["programs"], summary["cpu_seconds"]


@click.command(help=__doc__)
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--count", type=Whole(1), default=640, show_default=True, help="Programs for each target.")
@click.option("--seed", type=Whole(0), help="By default a fresh one.")
def main(targets: tuple[str, ...], count: int, seed: int | None) -> None:
    seed = random.getrandbits(31) if seed is None else seed
    click.echo(f"seed {seed}; go is built for this machine alone. Its first run also compiles Go's library.")
    with TemporaryDirectory() as scratch:
        for name in targets or ("wasmtime", "go", "gcc"):
            target = name
            if name.partition("=")[0] == "go":
                target = str(Path(scratch, "go-here.toml"))
                Path(target).write_text(_GO_ON_THIS_MACHINE.format(base=json.dumps(name)))
            programs, seconds = campaign(target, count, seed, Path(scratch))
            click.echo(
                f"{name}: {programs / seconds:.1f} programs per CPU second ({programs} in {seconds:.0f} s)"
            )


if __name__ == "__main__":
    main()
