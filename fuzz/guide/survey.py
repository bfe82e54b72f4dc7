"""Finds which branches of the compiler each parent reaches. It is done once, at the start of a campaign."""

from collections.abc import Mapping
from dataclasses import dataclass

from fuzz.corpus.check import why_not_built
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.base import Target
from fuzz.targets.branch import Branch


@dataclass(frozen=True, slots=True)
class Reach:
    branches: frozenset[int] = frozenset()
    obstacle: str = ""
    """Why the parent cannot be varied, if that is so."""


def survey(source: Source, judge: Judge, is_focused: bool) -> Reach:
    subject, targets = Subject.of_any_text(source), judge.targets.values()
    if subject.program is None:
        return Reach(obstacle="it is not a valid program")
    if not any(target.cells(subject) for target in targets):
        return Reach(obstacle="it is " + ", and ".join(why_not_built(subject, each) for each in targets))
    target = guiding_target(judge)
    if not target or not target.cells(subject):
        return Reach()
    return Reach(target.reach(source).intersection(signal_of(target, is_focused)))


def guiding_target(judge: Judge) -> Target | None:
    """Returns the target whose builds tell which branches they reach, if the judge has one."""
    return next((target for target in judge.targets.values() if target.branches()), None)


def signal_of(target: Target, is_focused: bool) -> Mapping[int, Branch]:
    """Returns the branches that guide the search. `--focus` keeps only those on the changed lines."""
    branches = target.branches()
    return {number: each for number, each in branches.items() if each.is_changed} if is_focused else branches
