"""Counts what a campaign's programs reach in the compiler, for its reports."""

from collections.abc import Sequence

from fuzz.guide.choice import Guide
from fuzz.guide.survey import guiding_target, signal_of
from fuzz.judge.judge import Judge
from fuzz.results.tally import Branches, Tally
from fuzz.targets.branch import CHANGED


def count_branches(guide: Guide, judge: Judge, programs: Sequence[frozenset[int]], tally: Tally) -> None:
    """`programs` holds the branches that each program reached."""
    if not (target := guiding_target(judge)):
        return
    reached, total, unreached = guide.known.union(*programs), 0, []
    for number, branch in signal_of(target, guide.is_focused).items():
        if branch.outcome == CHANGED:
            if count := sum(number in each for each in programs):
                tally.lines_reached[branch.place] = max(count, tally.lines_reached[branch.place])
        elif branch.in_optimizer or guide.is_focused:
            total += 1
            unreached += [] if number in reached else [branch]
    tally.branches = Branches(total, list(map(str, sorted(unreached))))
