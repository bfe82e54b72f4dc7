"""How long `mica run` takes on a tiny program."""

import compileall
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

import mica
from scripts.benchmarks.speed_parts.clock import cpu_seconds, seeds_for

TEN_LINES = """program Squares;
var i, total: int64;
begin
  for i := 1 to 10 do
  begin
    total := total + i * i;
    if total > 100 then writeln(i)
  end;
  writeln(total)
end.
"""


def startup(seconds: float, seed: int) -> None:
    """`mica run` on a ten-line program: the median of up to 21 runs."""
    # An installed package has its bytecode, and a checkout may not.
    compileall.compile_dir(Path(mica.__file__).parent, quiet=1)
    with TemporaryDirectory() as scratch:
        program = Path(scratch, "squares.mica")
        program.write_text(TEN_LINES)
        for backend in ("x86", "llvm"):
            command = [sys.executable, "-m", "mica", "run", str(program), f"--backend={backend}"]
            tries = []
            for _ in zip(range(21), seeds_for(seconds / 2, seed), strict=False):
                cpu, wall = cpu_seconds(), time.perf_counter()
                subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
                tries.append((cpu_seconds() - cpu, time.perf_counter() - wall))
            cpu, wall = map(median, zip(*tries, strict=True))
            click.echo(f"--backend {backend}: {cpu:.3f} s of CPU, {wall:.3f} s on the clock")
