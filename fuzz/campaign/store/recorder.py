"""Saves each result in the journal, and only then updates the files that are made from the journal."""

import time
from dataclasses import replace
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Step
from fuzz.campaign.store.journal import Journal
from fuzz.campaign.store.publisher import Publisher, keep_case
from fuzz.campaign.tasks import Batch
from fuzz.campaign.triage.grouping import rank_hits
from fuzz.results.finding import CheckedCase, Evidence, Finding
from fuzz.results.timeline import Moment

_FLUSH_SECONDS = 0.2
_MOMENTS_PER_DOUBLING = 200


class Recorder:
    """After an `OSError` its contents are ahead of the journal, and it must not be used again."""

    def __init__(self, journal: Journal, contents: Contents, corpus: Path | None) -> None:
        self.contents, self.totals = contents, contents.totals
        self.findings: list[Finding] = []
        self._journal = journal
        self._folder = journal.path.parent
        self._publisher = Publisher(self._folder, corpus)
        self._improved: dict[str, Hit] = {}
        self._flushed = 0.0

    def record_batch(self, batch: Batch) -> list[Hit]:
        """Returns the hits that are to be shrunk now."""
        totals, usage = self.totals, self.totals.usage
        for case in batch.kept:
            keep_case(self._folder, case)
        totals.done.add(batch.positions)
        totals.tally.add(batch.tally)
        totals.examples += batch.examples
        for hit in batch.hits:
            hit.seconds, hit.cpu_seconds = usage.seconds, usage.cpu_seconds - usage.shrink_cpu_seconds
        self.contents.hits += batch.hits
        return self._rank_and_save(batch.hits, [])

    def record_case(self, checked: CheckedCase) -> list[Hit]:
        """Returns the hits that are to be shrunk now, which were waiting for the end of the corpus check."""
        self.contents.cases = [checked if case.path == checked.path else case for case in self.contents.cases]
        return self._rank_and_save([], [checked])

    def _rank_and_save(self, hits: list[Hit], cases: list[CheckedCase]) -> list[Hit]:
        chosen, dropped = rank_hits(self.contents)
        gone = set(map(id, dropped))
        changed = {id(hit): hit for hit in (*hits, *chosen) if id(hit) not in gone}
        self._journal.save(
            self.totals, hits=changed.values(), dropped=dropped, cases=cases, timeline=self._moment()
        )
        for hit in dropped:
            self._publisher.withdraw(hit)
        if chosen or any(case.evidence for case in cases):
            self.publish()
        return [hit for hit in chosen if hit.step is Step.CHOSEN]

    def record_improvement(self, name: str, evidence: Evidence) -> None:
        """Keeps a smaller program for the next `flush`, unless an earlier start had a smaller one still."""
        hit = self._hit(name)
        if hit.step is Step.CHOSEN and evidence.tokens <= hit.evidence.tokens:
            hit.best = evidence
            self._improved[name] = hit

    def record_shrunk(self, name: str, evidence: Evidence, cpu_seconds: float) -> None:
        hit = self._hit(name)
        hit.step, hit.best, hit.shrink_cpu_seconds = Step.FINAL, evidence, cpu_seconds
        self._journal.save(self.totals, hits=[hit])
        self.publish()

    def give_up_shrinking(self, name: str, note: str) -> None:
        self.record_shrunk(name, replace(self._hit(name).evidence, notes=(note,)), 0.0)

    def flush(self) -> None:
        """Saves the best cases so far. They come in bursts, and only the last of each is written."""
        if self._improved and time.monotonic() - self._flushed >= _FLUSH_SECONDS:
            self.publish()

    def publish(self) -> None:
        changed = [*self._improved.values(), *self._publisher.add_to_corpus(self.contents)]
        if changed:
            self._journal.save(self.totals, hits=changed)
        self._improved.clear()
        self.findings = self._publisher.write(self.contents)
        self._flushed = time.monotonic()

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
