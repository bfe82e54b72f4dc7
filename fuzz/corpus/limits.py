"""Holds a case to the limits in its record: minimums for counters, and maximums for the work that is left."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from fuzz.corpus.case import Case, Minimums
from fuzz.errors import BadCase
from fuzz.failure import Failure, Kind, Mismatch, Signature
from fuzz.judge.judge import Judge, Verdict
from fuzz.subject import Subject


def counters_of(verdict: Verdict) -> Minimums:
    """Where backends differ, each counter is the least that any of them counted."""
    counters: Minimums = {}
    for result in verdict.results:
        if result.counters is not None:
            least = counters.setdefault(result.cell.target, {}).setdefault(
                result.cell.level, dict(result.counters)
            )
            for name in least:
                least[name] = min(least[name], result.counters.get(name, 0))
    return counters


def left_of(case: Case, subject: Subject, judge: Judge) -> Minimums:
    """Today's value of each measure for which the case has a maximum."""
    measured: Minimums = {}
    for name, target in judge.targets.items():
        for level, maximums in case.maximums.get(name, {}).items():
            if (left := target.left(subject, level)) is not None:
                measured.setdefault(name, {})[level] = {each: left.get(each, 0) for each in maximums}
    return measured


def check_names(path: Path, case: Case, subject: Subject, judge: Judge) -> None:
    """Refuses an unknown level, counter or measure, since its limit could never fail."""
    for name, target in judge.targets.items():
        levels = {cell.level for cell in target.cells(subject)}
        for sort, limits, known in (
            ("counter", case.minimums, target.counter_names or None),
            ("measure", case.maximums, target.measure_names),
        ):
            for level, counts in limits.get(name, {}).items() if levels else ():
                if level not in levels:
                    raise BadCase(f"{path}: damaged record: {name} has no level '{level}'")
                if known is not None and (unknown := counts.keys() - known):
                    raise BadCase(f"{path}: damaged record: {name} has no {sort} '{min(unknown)}'")


def misspelt_targets(case: Case, judge: Judge) -> Iterator[str]:
    """Yield a note for each table whose target is nearly the name of one being checked.

    It is no error, since the name may be that of another target.
    """
    for table, limits in (("minimums", case.minimums), ("maximums", case.maximums)):
        for name in limits:
            close = difflib.get_close_matches(name.lower(), judge.targets, 1, cutoff=0.7)
            if close and name not in judge.targets:
                yield f"the {table} for '{name}' were not checked; did you mean '{close[0]}'?"


def below_minimums(case: Case, subject: Subject, verdict: Verdict, judge: Judge) -> Iterator[Failure]:
    groups: dict[tuple[str, str, str, int], list[Mismatch]] = {}
    for result in verdict.results:
        cell = result.cell
        for name, minimum in case.minimums.get(cell.target, {}).get(cell.level, {}).items():
            if result.counters is not None and (count := result.counters.get(name, 0)) < minimum:
                message = f"{name} is {count}, {minimum - count} below its recorded minimum of {minimum}"
                mismatch = Mismatch(Kind.BELOW_MINIMUM, cell, message, name)
                groups.setdefault((cell.target, cell.level, name, count), []).append(mismatch)
    for (target, _, name, _), group in groups.items():
        signature = Signature(
            Kind.BELOW_MINIMUM, target, judge.targets[target].blame(subject, group[0]), name
        )
        yield Failure(signature, group[0], tuple(mismatch.cell for mismatch in group))


def above_maximums(case: Case, subject: Subject, left: Minimums, judge: Judge) -> Iterator[Failure]:
    for name, levels in left.items():
        target = judge.targets[name]
        for level, counts in levels.items():
            maximums = case.maximums[name][level]
            if excesses := [
                f"{measure} is {count}, above its recorded maximum of {maximums[measure]}"
                for measure, count in counts.items()
                if count > maximums[measure]
            ]:
                cell = next(cell for cell in target.cells(subject) if cell.level == level)
                mismatch = Mismatch(Kind.WORSE_CODE, cell, "; ".join(excesses))
                yield Failure(
                    Signature(mismatch.kind, name, target.blame(subject, mismatch)), mismatch, (cell,)
                )


def could_rise(case: Case, counters: Minimums) -> Iterator[str]:
    for target, levels in case.minimums.items():
        for level, today in counters.get(target, {}).items():
            recorded = levels.get(level, {})
            higher = [
                f"{name} {recorded.get(name, 0)} -> {count}"
                for name, count in today.items()
                if count > recorded.get(name, 0)
            ]
            if higher:
                yield f"minimums could rise at {target} {level}: {', '.join(higher)}"
