"""Saves each result in the journal, and only then updates the files that are made from the journal."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step, in_order
from fuzz.campaign.store.journal import Journal
from fuzz.campaign.store.publisher import Publisher, keep_case
from fuzz.campaign.tasks import Batch
from fuzz.campaign.triage.grouping import collect_findings
from fuzz.campaign.triage.ranking import is_known, rank_hits
from fuzz.results.cause import Cause
from fuzz.results.finding import CheckedCase, Evidence, Finding
from fuzz.results.timeline import Moment

_FLUSH_SECONDS = 0.2
_PAUSE_FACTOR = 20
"""After writing the findings, wait this many times as long as that took, so that it costs little CPU."""
_MOMENTS_PER_DOUBLING = 200


class Recorder:
    """Records results. After an `OSError` it holds more than the journal, and must not be used again."""

    def __init__(self, journal: Journal, contents: Contents, corpus: Path | None) -> None:
        self.contents, self.totals = contents, contents.totals
        self._journal = journal
        self._folder = journal.path.parent
        self._publisher = Publisher(self._folder, corpus, contents)
        self._improved: dict[str, Hit] = {}
        self._findings: list[Finding] | None = None
        self._outdated = False
        """Whether the files of the findings lag behind the journal."""
        self._next_flush = 0.0

    @property
    def findings(self) -> list[Finding]:
        if self._findings is None:
            self._findings = collect_findings(self.contents, self._folder)
        return self._findings

    def causes_before(self, name: str) -> tuple[Cause, ...]:
        """The causes of the new failures that come before this hit, and have been examined."""
        hits, known = in_order(self.contents.hits), self.contents.known_causes
        earlier = hits[: [hit.name for hit in hits].index(name)]
        return tuple(hit.cause for hit in earlier if hit.cause and not is_known(hit.cause, known))

    def record_batch(self, batch: Batch) -> list[Hit]:
        """Returns the hits that are to be shrunk now."""
        totals, usage = self.totals, self.totals.usage
        for case in batch.kept:
            keep_case(self._folder, case)
        totals.done.add(batch.positions)
        totals.tally.add(batch.tally)
        for hit in batch.hits:
            hit.seconds, hit.cpu_seconds = usage.seconds, usage.cpu_seconds - usage.shrink_cpu_seconds
        self.contents.hits += batch.hits
        return self._rank_and_save(batch.hits, [])

    def record_case(self, checked: CheckedCase) -> list[Hit]:
        """Returns the hits that are to be shrunk now, which were waiting for the end of the corpus check."""
        self.contents.cases = [checked if case.path == checked.path else case for case in self.contents.cases]
        return self._rank_and_save([], [checked])

    def _rank_and_save(
        self, hits: list[Hit], cases: list[CheckedCase], repeats: Sequence[Hit] = ()
    ) -> list[Hit]:
        chosen, left = rank_hits(self.contents)
        for hit in left:
            self._publisher.save_unexamined(hit)
        for hit in repeats:
            self._publisher.withdraw(hit)
        gone = set(map(id, left))
        changed = {id(hit): hit for hit in (*hits, *chosen) if id(hit) not in gone}
        self._journal.save(
            self.totals,
            hits=changed.values(),
            dropped=[*left, *repeats],
            cases=cases,
            timeline=self._moment(),
        )
        if changed or left or cases:
            self._findings, self._outdated = None, True
        return [hit for hit in chosen if hit.step is Step.CHOSEN]

    def record_improvement(self, name: str, evidence: Evidence) -> None:
        """Notes a smaller program for the next `flush`, unless a smaller one was saved before a resume."""
        hit = self._hit(name)
        if hit.step is Step.CHOSEN and evidence.tokens <= hit.evidence.tokens:
            hit.best = evidence
            self._improved[name] = hit
            self._findings, self._outdated = None, True

    def record_shrunk(self, name: str, evidence: Evidence, cpu_seconds: float) -> list[Hit]:
        """Returns the hits that are to be shrunk now, which were waiting for this result."""
        hit = self._hit(name)
        self._improved.pop(name, None)
        hit.step, hit.best, hit.shrink_cpu_seconds = Step.FINAL, evidence, cpu_seconds
        first, *repeats = self._with_cause_of(hit)
        first.repeats += sum(1 + each.repeats for each in repeats)
        self.contents.drop(repeats)
        return self._rank_and_save([first], [], repeats)

    def _with_cause_of(self, hit: Hit) -> list[Hit]:
        """Returns the hits that have this hit's known or listed cause, or else only the hit itself.

        The caller keeps just the first of them, so that a frequent bug does not fill the journal.
        """
        cause = hit.cause
        if cause is None or not (cause.bug or is_known(cause, self.contents.known_causes)):
            return [hit]
        return in_order(
            [each for each in self.contents.hits if (each.group, each.cause) == (hit.group, cause)]
        )

    def give_up_shrinking(self, name: str, note: str) -> list[Hit]:
        """Ends the hit's examination without a cause, since a second bug may hide behind a listed one."""
        return self.record_shrunk(name, replace(self._hit(name).evidence, notes=(note,), cause=None), 0.0)

    def flush(self) -> None:
        """Brings the files up to date, but not after each result, since the next would soon replace them."""
        if self._outdated and time.monotonic() >= self._next_flush:
            self.publish()

    def publish(self) -> None:
        started = time.process_time()
        added = self._publisher.add_to_corpus(self.contents)
        if changed := [*self._improved.values(), *added]:
            self._journal.save(self.totals, hits=changed)
        self._improved.clear()
        self._findings, self._outdated = self._publisher.write(self.contents), False
        pause = max(_FLUSH_SECONDS, _PAUSE_FACTOR * (time.process_time() - started))
        self._next_flush = time.monotonic() + pause

    def save_totals(self) -> None:
        self._journal.save(self.totals, timeline=self._moment(always=True))

    def _hit(self, name: str) -> Hit:
        return next(hit for hit in self.contents.hits if hit.name == name)

    def _moment(self, always: bool = False) -> list[Moment]:
        """Adds a point to the timeline if one is due. The points grow sparser as the campaign goes on."""
        timeline, seconds, tally = self.contents.timeline, self.totals.usage.seconds, self.totals.tally
        elapsed = seconds - (timeline[-1].seconds if timeline else 0)
        if elapsed <= (0 if always else seconds / _MOMENTS_PER_DOUBLING):
            return []
        timeline.append(Moment(seconds, tally.programs, tally.failing))
        return timeline[-1:]
