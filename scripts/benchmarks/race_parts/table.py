"""The result of a race, from whatever its folder holds."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping

from scripts.benchmarks.race_parts.records import Record, Verdict


def table(records: Mapping[str, Record]) -> Iterator[str]:
    """Yields each side's bugs, one to a line, and then a row for each side."""
    rows = []
    for side, record in records.items():
        verdicts, failures, progress = record.verdicts(), len(record.suspects()), record.progress
        bugs: dict[str, list[Verdict]] = {}
        for verdict in (each for each in verdicts if each.is_bug):
            bugs.setdefault(verdict.cause, []).append(verdict)
        yield f"{side}, on {progress.compiler}, with its failures in {record.place_of('')}:"
        for cause, (first, *others) in bugs.items():
            yield (
                f"  at {first.cpu_second:4.0f} s  {cause}  (met {1 + len(others)} times,"
                f" first in {first.name} with {shlex.join(first.flags)})"
            )
        for reason, count in Counter(each.cause for each in verdicts if not each.is_bug).items():
            yield f"  not counted, {count} times: {reason}"
        figures = progress.cpu_seconds, progress.programs, failures, failures - len(verdicts), len(bugs)
        rows.append(f"{side:<8}" + "".join(f"{figure:13.0f}" for figure in figures))
    headings = "CPU seconds", "programs", "failures", "unexamined", "bugs"
    yield f"\n{'side':<8}" + "".join(f"{heading:>13}" for heading in headings)
    yield from rows
    if len({record.progress.cpu_seconds for record in records.values()}) > 1:
        yield "The sides have not had equal time."
