"""Finds the first bad pass of a compiler that is built on LLVM, through its `-opt-bisect-limit`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzz.search import first_failing

_PASS_RUN = re.compile(r"^BISECT: running pass \(\d+\) (.+?) on (.*)$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class GuiltyPass:
    name: str
    unit: str
    """The function or loop that the pass ran on."""
    limit: int
    """The least limit at which the program fails."""
    repeat: int
    """How often the pass had run on that unit before."""

    @staticmethod
    def at(runs: Sequence[tuple[str, str]], limit: int) -> "GuiltyPass | None":
        if not 0 < limit <= len(runs):
            return None
        name, unit = runs[limit - 1]
        return GuiltyPass(name, unit, limit, runs[: limit - 1].count((name, unit)))


def passes_run(log: str) -> list[tuple[str, str]]:
    """Returns each pass that LLVM's log names under a limit of -1, with the function or loop it ran on."""
    return _PASS_RUN.findall(log)


def first_bad_pass(
    runs: Sequence[tuple[str, str]], fails_at: Callable[[int], bool], hint: GuiltyPass | None
) -> GuiltyPass | None:
    """Returns None if the program fails without any pass, or if no limit makes it fail.

    The hint is the pass that was guilty for a similar program. It is tried first, which saves builds.
    """
    same = [at for at, run in enumerate(runs, 1) if hint and run == (hint.name, hint.unit)]
    guess = same[min(hint.repeat, len(same) - 1)] if hint and same else None
    # One step more than there are passes lets the search say that even all of them do not fail.
    return GuiltyPass.at(runs, first_failing(len(runs) + 1, fails_at, guess))
