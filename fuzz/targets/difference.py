"""Says how a run differs from the reference's."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from fuzz.failure import Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import Abort, CellResult
from mica.outcome import Limit, Outcome

_KIND_OF_LIMIT = {Limit.TIME: Kind.HANG, Limit.STACK: Kind.RUN_CRASH, Limit.OUTPUT: Kind.WRONG_OUTPUT}
_EXCERPT = 60


def wrong_behaviour(subject: Subject, results: Sequence[CellResult]) -> Iterator[Mismatch]:
    for result in results:
        if result.abort:
            yield Mismatch(result.abort.kind, result.cell, result.abort.message, result.abort.detail)
        for index, actual in result.runs.items():
            if isinstance(actual, Abort):
                yield Mismatch(actual.kind, result.cell, actual.message, actual.detail, index)
            elif actual != (expected := subject.executions[index].outcome):
                kind, message = difference(expected, actual)
                yield Mismatch(kind, result.cell, message, run=index)


def difference(expected: Outcome, actual: Outcome) -> tuple[Kind, str]:
    """Whatever went wrong first names the failure: output that differs before either end, or the end."""
    ends = f"expected {expected.ending()}, got {actual.ending()}"
    if actual.limit:
        return _KIND_OF_LIMIT[actual.limit], ends
    wanted, found = expected.transcript(), actual.transcript()
    if expected.trap != actual.trap and (wanted.startswith(found) or found.startswith(wanted)):
        return Kind.WRONG_TRAP, ends
    return Kind.WRONG_OUTPUT, first_different_line(wanted, found)


def first_different_line(expected: str, actual: str) -> str:
    pairs = zip_longest(expected.splitlines(True), actual.splitlines(True), fillvalue="")
    for number, (wanted, found) in enumerate(pairs, 1):
        if wanted != found:
            same = next(index for index, (a, b) in enumerate(zip_longest(wanted, found)) if a != b)
            start = max(0, same - _EXCERPT // 2)
            return f"output line {number}: expected {_excerpt(wanted, start)}, got {_excerpt(found, start)}"
    return "an access to a volatile or atomic variable was printed as text, or the reverse"


def _excerpt(line: str, start: int) -> str:
    if not line:
        return "nothing"
    end = start + _EXCERPT
    return ("..." if start else "") + repr(line[start:end]) + ("..." if line[end:] else "")
