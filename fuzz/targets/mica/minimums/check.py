"""Checks that the optimizer's counters reach the minimums that are derived for a program."""

from collections.abc import Sequence

from fuzz.failure import Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import CellResult, FurtherChecks
from fuzz.targets.mica.minimums.derive import derive_minimums


def check_minimums(subject: Subject, results: Sequence[CellResult]) -> FurtherChecks:
    """Compare counts with minimums line by line, so that a gain elsewhere cannot make up for a loss."""
    checks = FurtherChecks()
    counted = [(result.cell, found) for result in results if (found := result.counters_by_line) is not None]
    minimums = derive_minimums(subject) if counted else {}
    for cell, counters in counted:
        for minimum in minimums.get(cell.level, ()):
            checks.made["minimums"] += 1
            count = sum(counters.get((minimum.counter, line), 0) for line in minimum.lines)
            if count < minimum.count:
                message = (
                    f"{minimum.counter} is {count} at line {minimum.lines[0]}, {minimum.count - count} below "
                    f"the {minimum.count} that the rules guarantee: {minimum.reason}"
                )
                checks.mismatches.append(Mismatch(Kind.BELOW_MINIMUM, cell, message, minimum.counter))
    return checks
