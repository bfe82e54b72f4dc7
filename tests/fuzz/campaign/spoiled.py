"""A target for real processes to load: Mica, sandbox and all, with a bug that even tiny programs hit."""

from dataclasses import replace

from fuzz.failure import Culprit
from fuzz.targets.base import Attachment
from fuzz.targets.mica.target import MicaTarget


class Spoiled(MicaTarget):
    name = "spoiled"

    def run(self, subject, cells, *, thorough=False):
        results = super().run(subject, cells, thorough=thorough)
        for result in results:
            # The programs of the target's self-check have no seed.
            if result.cell.level == "O2" and "uint" in subject.text and subject.source.seed is not None:
                result.runs = {
                    index: replace(run, output=run.output + "!") for index, run in result.runs.items()
                }
        return results

    def run_batch(self, subjects):
        return [self.run(subject, self.cells(subject)) for subject in subjects]

    def blame(self, subject, mismatch):
        return Culprit("gvn", is_pass=True)

    def attachments(self, subject, mismatch):
        return [Attachment("IR", "-before\n+after\n", "diff")]
