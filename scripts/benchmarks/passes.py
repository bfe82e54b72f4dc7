"""Which slips in a folder of LLVM plugins a campaign finds, each from its author's test."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

_ROUND = 320
"""A campaign stops after each such number of programs, so that its CPU time can be read, and is resumed."""


def build(source: Path, folder: Path, llvm: str) -> Path:
    """Builds the plugin in the folder, and returns its target file."""
    asked = subprocess.run([f"llvm-config-{llvm}", "--cxxflags"], capture_output=True, text=True, check=True)
    command = ["g++", *asked.stdout.split(), "-shared", "-fPIC", str(source), "-o", str(folder / "plugin.so")]
    if subprocess.run(command).returncode:
        raise click.ClickException(f"{source} does not build")
    target = folder / "plugin.toml"
    target.write_text(
        f'format = 1\nbase = "opt=opt-{llvm}"\n[pipeline]\nplugin = "plugin.so"\n'
        f"passes = {json.dumps(source.stem)}\n"
    )
    return target


def search(target: Path, test: Path, seed: int, seconds: float) -> tuple[bool, str]:
    """Returns whether a campaign blamed the pass within the CPU time, and a line about it."""
    corpus, count = target.with_name("corpus"), 0
    corpus.mkdir()
    shutil.copy(test, corpus)
    command = [sys.executable, "-m", "fuzz", "run", "--target", str(target), "--corpus", str(corpus)]
    command += [
        "--out",
        str(target.with_name("out")),
        "--seed",
        str(seed),
        "--jobs",
        "1",
        "--fail-fast",
        "--json",
    ]
    while True:
        count += _ROUND
        done = subprocess.run([*command, "--count", str(count)], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            return False, f"error: {done.stderr.strip()[-500:]}"
        summary = json.loads(done.stdout)
        for finding in summary["findings"]:
            if finding["cpu_seconds"] is None:
                return False, f"its own test fails: {finding['name']}"
            is_found = finding["culprit"] == test.stem and finding["cpu_seconds"] <= seconds
            shrinking = f"shrunk in {finding['shrink_cpu_seconds']:.0f} s"
            return is_found, f"{finding['name']} after {finding['cpu_seconds']:.0f} s, {shrinking}"
        if summary["cpu_seconds"] >= seconds:
            return False, "; ".join([f"nothing in {summary['programs']} programs", *summary["warnings"]])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=60.0, show_default=True, help="The CPU time for each campaign.")
@click.option("--seed", default=1, show_default=True)
@click.option("--llvm", default="22", show_default=True, help="The version that the plugins are for.")
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder for the plugins and reports.")
def main(folder: Path, seconds: float, seed: int, llvm: str, keep: Path | None) -> None:
    """NAME.cpp registers the function pass NAME, and NAME.mica is a test that it passes."""
    sources, found = sorted(folder.glob("*.cpp")), 0
    if not sources or not all(each.with_suffix(".mica").is_file() for each in sources):
        raise click.UsageError(f"{folder} must hold files NAME.cpp, each with its NAME.mica")
    if keep and keep.exists():
        raise click.UsageError(f"{keep} exists already")
    with TemporaryDirectory() as scratch:
        for source in sources:
            (own := (keep or Path(scratch)) / source.stem).mkdir(parents=True)
            is_found, line = search(build(source, own, llvm), source.with_suffix(".mica"), seed, seconds)
            found += is_found
            click.echo(f"{source.stem:32} {'found ' if is_found else 'MISSED'} {line}")
    click.echo(f"{found} of {len(sources)} found within {seconds:.0f} CPU seconds each")


if __name__ == "__main__":
    main()
