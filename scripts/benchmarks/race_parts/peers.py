"""The sides of Csmith and YARPGen. Each builds its programs in several ways, and compares what they print."""

import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fuzz.processes.cleaner import scratch_folder
from fuzz.targets.external.description import Limits
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.tables import Arguments
from fuzz.targets.processor import has_features
from scripts.benchmarks.race_parts.compiler import LEVEL, LIMITS, Compiler
from scripts.benchmarks.race_parts.records import Build, Record, Suspect
from scripts.benchmarks.speed_parts.clock import cpu_seconds
from scripts.benchmarks.speed_parts.peers import CSMITH_HEADERS, csmith

_SHORTEST_CSMITH = 8000
"""Csmith's own script skips a program with fewer bytes."""
_MACHINES = {
    "haswell": ("avx2", "bmi2", "fma", "movbe"),
    "skylake-avx512": ("avx512bw", "avx512cd", "avx512dq", "avx512vl"),
    "icelake-server": ("avx512_bitalg", "avx512_vbmi2", "avx512_vnni", "avx512vbmi", "gfni"),
}
"""Each processor, with the features that this machine needs to run its code."""


@dataclass(frozen=True, slots=True)
class Peer:
    builds: Callable[[int], list[Build]]
    """The builds of a seed's program, with the unoptimized one first."""
    run_seconds: int
    """A program that runs for longer without optimization is taken to be endless, and is skipped."""


def csmith_peer() -> Peer:
    def builds(seed: int) -> list[Build]:
        source, choices = csmith(seed, ("--bitfields", "--packed-struct")), random.Random(seed)
        march = choices.choice([(), _march(choices.choice(list(_MACHINES)))])
        levels = [("-O0",), ("-O1",), ("-O2",), ("-Os",), ("-O3", *march)]
        found = [Build(source, ("-w", f"-I{CSMITH_HEADERS}", *level)) for level in levels]
        return found if len(source) >= _SHORTEST_CSMITH else []

    return Peer(builds, run_seconds=1)


def yarpgen_peer(binary: Path, compiler: Compiler) -> Peer:
    common = ("-w", "-fPIC", "-mcmodel=large", *(["-fopenmp-simd"] if compiler.spec.file == "clang" else []))

    def builds(seed: int) -> list[Build]:
        with scratch_folder() as folder:
            command = [str(binary.absolute()), "--std=c", f"--seed={seed}"]
            subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=120)
            header, test, driver = ((folder / name).read_text() for name in ("init.h", "func.c", "driver.c"))
        choices = random.Random(seed)
        drawn = choices.choice(["-O1", "-O2", "-Os", "-O3"]), *_march(choices.choice(list(_MACHINES)))
        levels = dict.fromkeys([("-O0",), ("-O3",), ("-O3", *_march("skylake-avx512")), drawn])
        source = test.replace('#include "init.h"', header)
        return [Build(source, (*common, *level), driver) for level in levels]

    return Peer(builds, run_seconds=LIMITS.run_seconds)


def _march(machine: str) -> Arguments:
    return (f"-march={machine}",) if has_features(_MACHINES[machine]) else ()


def run_peer(peer: Peer, compiler: Compiler, record: Record, seconds: float, first_seed: int) -> None:
    """Tests programs until the side's clock shows `seconds`. A failure after that does not count."""
    progress = record.progress
    zero = cpu_seconds() - progress.cpu_seconds
    while progress.cpu_seconds < seconds:
        progress.starts += 1
        seed = first_seed + progress.starts
        try:
            builds = peer.builds(seed)
        except subprocess.SubprocessError:
            builds = []  # Both generators fail now and then, and their own scripts go on too.
        failures = _failures(builds, compiler, peer.run_seconds) if builds else {}
        if (now := cpu_seconds() - zero) <= seconds:
            progress.programs += bool(builds)
            for number, (symptom, failing) in enumerate(failures.items(), 1):
                record.add_suspect(Suspect(f"seed-{seed}-{number}", now, symptom, failing))
        progress.cpu_seconds = min(now, seconds)
        record.save()


def _failures(builds: list[Build], compiler: Compiler, run_seconds: int) -> dict[str, tuple[Build, ...]]:
    """Returns the builds that show each symptom. Every result but the unoptimized one is a symptom."""
    failures: dict[str, tuple[Build, ...]] = {}
    results: dict[tuple[int, str], Build] = {}
    with scratch_folder() as folder:
        driver = compiler.compiled_driver(builds[0].driver, builds[0].flags, folder)
        for build in builds:
            # An optimized program gets longer, lest one that barely ended before should seem to hang.
            limits = Limits(LIMITS.compile_seconds, run_seconds * (2 if results else 1))
            attempt = compiler.toolchain(build.flags + driver, limits).attempt(build.source, LEVEL)
            if attempt.run is None:
                abort = compiler_abort(attempt.build)
                failures.setdefault(f"{abort.kind} {abort.detail}", (build,))
            else:
                results.setdefault((attempt.run.status, attempt.run.output), build)
            if attempt.build.timed_out or (attempt.last.timed_out and build is builds[0]):
                break
    first, *others = [*results.values()] or builds[:1]
    return failures | {f"wrong result {number}": (each, first) for number, each in enumerate(others, 1)}
