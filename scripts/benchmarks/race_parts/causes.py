"""The one rule, for every side, that decides whether a failure is a bug, and which bug it is."""

import re
from collections import Counter
from pathlib import Path

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.targets.base import Abort
from fuzz.targets.external.diagnosis import Diagnoser, Trial
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.process import Finished
from fuzz.targets.proof import known_program
from scripts.benchmarks.race_parts.compiler import LEVEL, Compiler
from scripts.benchmarks.race_parts.records import Build, Record, Suspect, Verdict
from scripts.benchmarks.speed_parts.clock import cpu_seconds

_SITE = re.compile(r"in \S+, at \S+:\d+|\w+\.(?:cpp|h):\d+")
_UNSELECTED = re.compile(r"Cannot select: (?:.*? = )?(\S+)")
_PARTICULARS = re.compile(r"^\S+: (?:fatal )?error: |; .*|\(.*|\d+")
_PRINTS_AS_EXPECTED = ("sh", "-c", '"$0" >output && cmp -s output "$1"', "{program}")


def examine(record: Record, compiler: Compiler, seconds: float) -> None:
    """Gives verdicts until none is missing, or this much CPU time is spent.

    The symptoms take turns, so that a bug that is met often does not use up the time of a rare one.
    """
    seen: Counter[str] = Counter()
    turns = []
    for suspect in record.suspects():
        seen[suspect.symptom] += 1
        turns.append((seen[suspect.symptom], suspect))
    done, end = {verdict.name for verdict in record.verdicts()}, cpu_seconds() + seconds
    for _, suspect in sorted(turns, key=lambda turn: turn[0]):
        if suspect.name not in done and cpu_seconds() < end:
            record.add_verdict(_verdict(suspect, compiler, record.place_of(suspect.name).absolute()))


def _verdict(suspect: Suspect, compiler: Compiler, folder: Path) -> Verdict:
    """Leaves the failing build in the folder, as `case.c` and `command`."""
    reason, witnessed = "does not fail again", dict[str, Finished]()
    for build in suspect.builds:
        (folder / "case.c").write_text(build.source)
        drivers = [folder / "driver.c"] if build.driver else []
        for path in drivers:
            path.write_text(build.driver)
        flags = build.flags + compiler.compiled_driver(build.driver, build.flags, folder)
        toolchain = compiler.toolchain(flags)
        (folder / "command").write_text(toolchain.script(LEVEL))
        attempt = toolchain.attempt(build.source, LEVEL)
        if attempt.run is None:
            if cause := crash_cause(compiler_abort(attempt.build)):
                return Verdict(suspect.name, suspect.cpu_second, True, cause, build.flags)
            reason = "the compiler refuses the program"
            continue
        if build.source not in witnessed:
            witness = compiler.witness(build.flags, *map(str, drivers))
            witnessed[build.source] = witness.attempt(build.source, LEVEL).last
        if not (right := witnessed[build.source]).succeeded:
            reason = "the other compiler does not run it cleanly under its sanitizers"
        elif not attempt.run.succeeded or attempt.run.output != right.output:
            (expected := folder / "expected").write_text(right.output)
            cause = _wrong_code_cause(Build(build.source, flags), compiler, expected)
            return Verdict(suspect.name, suspect.cpu_second, True, cause, build.flags)
    return Verdict(suspect.name, suspect.cpu_second, False, reason)


def crash_cause(abort: Abort) -> str | None:
    """Returns None if the compiler only refused the program."""
    if abort.kind is Kind.HANG:
        return "the compiler hangs"
    if abort.kind is not Kind.COMPILER_CRASH:
        return None
    if site := _SITE.search(abort.detail):
        return f"crash {site[0]}"
    if operation := _UNSELECTED.search(abort.detail):
        return f"crash: cannot select {operation[1]}"
    where = f" in {_family(abort.culprit.name)}" if abort.culprit else ""
    return f"crash{where}: {_PARTICULARS.sub('', abort.detail).strip()}"


def _wrong_code_cause(build: Build, compiler: Compiler, expected: Path) -> str:
    toolchain = compiler.toolchain(build.flags, run=(*_PRINTS_AS_EXPECTED, str(expected)))
    mismatch = Mismatch(Kind.WRONG_OUTPUT, Cell(LEVEL, LEVEL, LEVEL), "", run=0)
    # A trial of a source that checks itself takes only its time limits from the Mica program.
    trial = Trial(toolchain, known_program(frozenset()), build.source, mismatch, checks_itself=True)
    blame = Diagnoser(toolchain).blame(trial)
    return f"wrong code in {_family(blame.name)}" if blame else "wrong code with every optional pass off"


def _family(name: str) -> str:
    """gcc numbers the instances of a pass, as in `tree-vrp1` and `tree-vrp2`."""
    return name.rstrip("0123456789")
