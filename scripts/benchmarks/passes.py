"""Which slips in a folder of LLVM plugins a campaign finds, each from its author's test."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

_START_UP_SECONDS = 2
"""A campaign does not count the time that Python takes to load it."""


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
    corpus, log, document = (target.with_name(name) for name in ("corpus", "log", "summary.json"))
    corpus.mkdir()
    shutil.copy(test, corpus)
    command = [sys.executable, "-m", "fuzz", "run", "--target", str(target), "--corpus", str(corpus)]
    command += ["--out", str(target.with_name("out")), "--seed", str(seed), "--time", "24h"]
    command += ["--jobs", "1", "--fail-fast", "--json"]
    with log.open("w") as errors, document.open("w") as output:
        campaign = psutil.Popen(command, stdout=output, stderr=errors)
    while campaign.poll() is None and cpu_seconds(campaign) < seconds + _START_UP_SECONDS:
        time.sleep(0.5)
    # A campaign that has found something ends by itself, once it has written the report.
    if "\nfound " not in log.read_text():
        campaign.send_signal(signal.SIGINT)
    campaign.wait()
    if not document.read_text():
        return False, f"error: {log.read_text().strip()[-500:]}"
    summary = json.loads(document.read_text())
    if not summary["findings"]:
        return False, "; ".join([f"nothing in {summary['programs']} programs", *summary["warnings"]])
    finding = next(
        (each for each in summary["findings"] if each["pass"] == test.stem), summary["findings"][0]
    )
    if finding["cpu_seconds"] is None:
        return False, f"its own test fails: {finding['name']}"
    times = f"after {finding['cpu_seconds']:.0f} s, and shrunk in {finding['shrink_cpu_seconds']:.0f} s"
    return finding["pass"] == test.stem and finding["cpu_seconds"] <= seconds, f"{finding['name']} {times}"


def cpu_seconds(process: psutil.Process) -> float:
    """The CPU time of a process and of its descendants, living or not."""
    try:
        return sum(process.cpu_times()[:4]) + sum(map(cpu_seconds, process.children()))
    except psutil.NoSuchProcess:
        return 0.0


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
