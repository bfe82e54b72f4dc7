"""Tells which of several planted faults a failure needs, by replaying it with one fault at a time."""

from collections.abc import Sequence

from fuzz.failure import COMPARED, Failure, Kind, Signature
from fuzz.faults.catalog import Fault
from fuzz.judge.judge import Judge
from fuzz.subject import Subject

_ABOUT_COUNTERS = (Kind.BELOW_MINIMUM, Kind.COUNTERS_DISAGREE, *COMPARED)
_MOST_OPEN = 100
"""A judge takes most of a second to start and some 50 MB to keep, so the latest ones stay open."""


def counts_for(fault: Fault, signature: Signature) -> bool:
    """A new optimization may well change the counters, so only a lost one is found by them."""
    return fault.counters_only or signature.kind not in _ABOUT_COUNTERS


class Blamer:
    def __init__(self) -> None:
        self._judges: dict[Fault | None, Judge] = {}
        self._seen: set[tuple[Fault, Signature]] = set()

    def is_real(self, subject: Subject, failure: Failure) -> bool:
        """Whether the program fails so with no fault planted."""
        return self.judge(None).reproduce(subject, failure) is not None

    def fault_of(self, subject: Subject, failure: Failure, planted: Sequence[Fault]) -> Fault | None:
        """Returns None if the failure needs several faults together."""
        signature = failure.signature
        for fault in sorted(planted, key=lambda fault: self._likelihood(fault, signature), reverse=True):
            if self.judge(fault).reproduce(subject, failure):
                self._seen.add((fault, signature))
                return fault
        return None

    def _likelihood(self, fault: Fault, signature: Signature) -> tuple[bool, ...]:
        parts = {part for patch in fault.patches for part in patch.module.split(".")}
        culprit = signature.culprit.name.split()[0]
        is_near = culprit in parts or culprit == fault.area
        is_shared = "analysis" in parts if signature.culprit.is_pass else "opt" not in parts
        return (fault, signature) in self._seen, is_near, is_shared, fault in self._judges

    def judge(self, fault: Fault | None) -> Judge:
        judge = self._judges.pop(fault, None) or Judge(faults=[fault.name] if fault else [])
        self._judges[fault] = judge
        if len(self._judges) > _MOST_OPEN:
            self._judges.pop(next(iter(self._judges))).close()
        return judge

    def close(self) -> None:
        for judge in self._judges.values():
            judge.close()
