"""Checks, records or marks many cases, on several cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

from fuzz.corpus.check import CaseResult
from fuzz.corpus.files import SUFFIX, find_cases
from fuzz.errors import SetupError
from fuzz.judge.judge import Judge
from mica.limits import deep_recursion

_CASES_PER_JUDGE = 8
"""Another judge is started only for this many cases, since fewer would not repay its start-up."""


def for_each_case(
    action: Callable[[Path, Judge], CaseResult],
    paths: Sequence[Path],
    open_judge: Callable[[], Judge],
    jobs: int,
) -> Iterator[CaseResult]:
    """Gives the results in the order of the cases. Threads suffice, as compilers run in other processes."""
    cases = find_cases(paths)
    if not cases:
        raise SetupError(f"there is no {SUFFIX} file in {', '.join(map(str, paths))}")
    count = max(1, min(jobs, len(cases) // _CASES_PER_JUDGE))
    idle: SimpleQueue[Judge] = SimpleQueue()

    def act(path: Path) -> CaseResult:
        judge = idle.get()
        try:
            return action(path, judge)
        finally:
            idle.put(judge)

    # The recursion limit belongs to the process: raised once here, no thread lowers it under another.
    with ExitStack() as stack, deep_recursion():
        for _ in range(count):
            idle.put(stack.enter_context(open_judge()))
        if count == 1:
            yield from map(act, cases)
        else:
            with ThreadPoolExecutor(count) as threads:
                yield from threads.map(act, cases)
