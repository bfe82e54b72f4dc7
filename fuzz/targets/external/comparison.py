"""Compares two compilers that are commands, by the counters that measure what each removed from the code."""

from collections.abc import Sequence
from typing import TypeAlias

from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit, Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import Attachment, ByLevel, CellResult, Comparison
from fuzz.targets.external import dead_calls
from fuzz.targets.external.reporting.lost_call import lost_call_report
from fuzz.targets.external.target import ExternalTarget

_Counts: TypeAlias = dict[str, int]
_ALL = "*"
"""Among the compared counters it stands for all that are printed."""


class ExternalComparison(Comparison):
    """In a batch a program is compared at one level, in a shared build, and alone only if it differs there.

    Both compilers get the level's own arguments, without drawn flags, which the old one may not know.
    """

    def __init__(self, new: ExternalTarget, old: ExternalTarget) -> None:
        """It takes over the old target, and closes it. Raises `SetupError` if nothing can be compared."""
        self.old = old.version if old.name in old.version.split() else f"{old.name} {old.version}"
        self._new, self._old = new, old
        ours, theirs = new.toolchain.description, old.toolchain.description
        self._counters = sorted(
            ours.counters.compared & theirs.counters.compared if ours.counters and theirs.counters else ()
        )
        self._marked_levels = [level for level in new.dead_calls.levels if level in old.dead_calls.levels]
        shared = [level for level in ours.levels if level in theirs.levels]
        counted = [
            each for each in shared if self._counters and ours.counters and ours.counters.are_read_at(each)
        ]
        self._levels = [level for level in shared if level in counted or level in self._marked_levels]
        self._suspects: dict[Subject, str | None] = {}
        """For each program of the latest batch, the level at which it may differ."""
        if not self._levels:
            raise SetupError(
                f"{new.name} cannot be compared with {old.name}: both target files need a level of the same"
                " name, with [dead_calls] or with the same counter under 'compared' in [counters]"
            )

    def prepare(self, batch: Sequence[Subject]) -> None:
        self._suspects = dict.fromkeys(batch)
        groups: dict[str, list[Subject]] = {}
        for subject in filter(self._can_compare, batch):
            groups.setdefault(self._levels[(subject.source.seed or 0) % len(self._levels)], []).append(
                subject
            )
        self.silent_counters = frozenset(self._counters) - {_ALL}
        for level, group in groups.items():
            news, olds = (self._measure(target, group, level) for target in (self._new, self._old))
            self.silent_counters -= {name for each in (news[0], olds[0]) for name in each if each[name]}
            for subject, new, old in zip(group, news, olds, strict=True):
                if new != old or not new:
                    self._suspects[subject] = level

    def _can_compare(self, subject: Subject) -> bool:
        return not subject.source.neighbours and all(
            each.can_take(subject) for each in (self._new, self._old)
        )

    def differences(self, subject: Subject, results: Sequence[CellResult]) -> list[Mismatch] | None:
        if not self._can_compare(subject):
            return None
        cells = [result.cell for result in results if result.cell.level in self._levels]
        if subject in self._suspects:
            cells = [cell for cell in cells if cell.level == self._suspects[subject]]
        compared = [found for cell in cells if (found := self._compare(subject, cell)) is not None]
        return [each for found in compared for each in found] if compared or not cells else None

    def _compare(self, subject: Subject, cell: Cell) -> list[Mismatch] | None:
        """None if either compiler fails on the program."""
        (new,), (old,) = (self._measure(target, [subject], cell.level) for target in (self._new, self._old))
        if not new.keys() & old.keys():
            return None
        if _ALL in self._counters:
            new, old = dict.fromkeys(old, 0) | new, dict.fromkeys(new, 0) | old
        return [
            Mismatch(
                Kind.WORSE_CODE if count < before else Kind.BETTER_CODE,
                cell,
                f"{name} is {count}, and {before} with {self.old}",
                name,
            )
            for name, count in new.items()
            if count != (before := old.get(name, count))
        ]

    def _measure(self, target: ExternalTarget, group: Sequence[Subject], level: str) -> list[_Counts]:
        """The counts of each program, or none if its build fails or is wrong.

        A counter that the compiler prints covers the whole file, so each program gets the group's total.
        """
        totals = target.total_counters(group, level) if self._counters else None
        printed = {} if totals is None else {name: totals.get(name, 0) for name in self._counters}
        if totals and _ALL in self._counters:
            printed |= totals
        if level not in self._marked_levels:
            return [printed] * len(group)
        removed = target.dead_calls.together(group, level)
        return [printed | ({dead_calls.COUNTER: len(each.dead)} if each.is_sound else {}) for each in removed]

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        return Culprit(self._new.name)

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        if mismatch.detail == dead_calls.COUNTER:
            level, new, old = mismatch.cell.level, self._new, self._old
            lost = mismatch.kind is Kind.WORSE_CODE and lost_call_report(
                subject, level, new.toolchain, old.toolchain
            )
            return lost or new.dead_calls.attachments(subject, level, old.dead_calls)
        source, commands = self._new.quick_attachments(subject, mismatch)
        old_commands = self._old.quick_attachments(subject, mismatch)[1]
        return [source, commands, Attachment("The old build's commands", old_commands.text, "sh")]

    def old_limits(self, subject: Subject, mismatch: Mismatch) -> tuple[ByLevel, ByLevel]:
        level = mismatch.cell.level
        (counts,) = self._measure(self._old, [subject], level)
        return {level: {name: count for name, count in counts.items() if name != _ALL}}, {}

    def close(self) -> None:
        self._old.close()
