"""A compiler that is a command, as a target: one cell for each of its levels."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from fuzz.emit import Language, emit, emit_batch, transcript
from fuzz.failure import Cell, Culprit, Kind, Mismatch, Signature
from fuzz.subject import FUZZING_STEPS, Subject
from fuzz.targets.base import Attachment, CellResult, Target
from fuzz.targets.external import bugs, diagnosis
from fuzz.targets.external.description import Arguments, Bug, Description
from fuzz.targets.external.messages import crash_identity
from fuzz.targets.external.results import is_right, result_alone, results_together
from fuzz.targets.external.sanitizers import sanitizer_verdicts
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.features import features_of
from fuzz.version import VERSION

_THOROUGH_PATIENCE = 5
_TEXT_PER_PATIENCE = 20_000
"""The time limits are for a Mica text of up to this many characters, and grow beyond it."""
_STEPS_PER_PATIENCE = 50 * FUZZING_STEPS
"""Likewise for the steps that the reference takes in one run."""
_LONGEST_OUTPUT = 60


class ExternalTarget(Target):
    def __init__(self, description: Description) -> None:
        self._description = description
        self._toolchain = Toolchain(description)
        self._last_guilty: dict[Cell, diagnosis.GuiltyPass] = {}
        self.name, self.version = description.name, self._toolchain.version()
        self.omitted_features, self.batch_size = description.omit, description.batch

    def cells(self, subject: Subject) -> list[Cell]:
        if not subject.conclusive or (self.omitted_features and self.omitted_features & features_of(subject)):
            return []
        return [Cell(self.name, self.name, level) for level in self._description.levels]

    def run(self, subject: Subject, cells: Sequence[Cell], *, thorough: bool = False) -> list[CellResult]:
        """Counters are read here and not in a batch, where a program's neighbours could change them."""
        if not cells:
            return []
        patience = _patience([subject]) * (_THOROUGH_PATIENCE if thorough else 1)
        attempt = partial(self._toolchain.attempt, self._source(subject), patience=patience, count=True)
        return [result_alone(subject, cell, attempt(cell.level)) for cell in cells]

    def run_batch(self, subjects: Sequence[Subject]) -> list[list[CellResult]]:
        results: dict[Subject, list[CellResult]] = {subject: [] for subject in subjects}
        taken = [subject for subject in results if self.cells(subject)]
        source_of = cache(lambda group: emit_batch(group, self._description.language))
        for start in range(0, len(taken), self.batch_size):
            group = tuple(taken[start : start + self.batch_size])
            for cell in self.cells(group[0]):
                for subject, result in zip(group, self._run_together(group, cell, source_of), strict=True):
                    results[subject].append(result)
        return [results[subject] for subject in subjects]

    def _run_together(
        self, group: tuple[Subject, ...], cell: Cell, source_of: Callable[[tuple[Subject, ...]], str]
    ) -> list[CellResult]:
        """A crash spoils the whole group's results, so then each half is tried."""
        if len(group) == 1:
            return self.run(group[0], [cell])
        attempt = self._toolchain.attempt(source_of(group), cell.level, patience=_patience(group))
        half = len(group) // 2
        return results_together(group, cell, attempt) or [
            *self._run_together(group[:half], cell, source_of),
            *self._run_together(group[half:], cell, source_of),
        ]

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        if listed := self._listed_bugs(subject, mismatch):
            return Culprit(listed[0].name)
        guilty = self._guilty_pass(subject, mismatch)
        return Culprit(guilty.name, is_pass=True) if guilty else Culprit(self.name)

    def identify(self, signature: Signature) -> str | None:
        if any(signature.culprit == Culprit(bug.name) for bug in self._description.bugs):
            return signature.culprit.name
        return crash_identity(signature)

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        toolchain, level, language = self._toolchain, mismatch.cell.level, self._description.language
        source, expected = self._source(subject), transcript.expected(subject)
        attempt = toolchain.attempt(source, level, patience=_patience([subject]))
        found = [
            Attachment(f"The standalone program, {toolchain.source_name}", source, language.value),
            Attachment("The commands", f"# {self.version}\n{toolchain.script(level)}", "sh"),
            Attachment("Expected output", _excerpt(expected)),
        ]
        finished = attempt.run or attempt.build
        ending = "[stopped at the time limit]\n" if finished.timed_out else f"[{finished.cause}]\n"
        printed = _excerpt(finished.output) + _excerpt(finished.errors) + (ending if finished.status else "")
        found.append(Attachment("Actual output" if attempt.run else "What the compiler prints", printed))
        if language is Language.C:
            found.append(Attachment("Under the sanitizers", sanitizer_verdicts(source, expected), "sh"))
        return found + list(self._diagnoses(subject, mismatch))

    def _diagnoses(self, subject: Subject, mismatch: Mismatch) -> Iterator[Attachment]:
        if guilty := self._guilty_pass(subject, mismatch):
            right, wrong = (
                shlex.join(diagnosis.limited(self._toolchain, guilty.limit - back)) for back in (1, 0)
            )
            yield Attachment(
                "The guilty pass",
                f"{guilty.name} on {guilty.unit}\nright with: {right}\nwrong with: {wrong}\n",
            )
        if change := bugs.show_workaround(self._source(subject), self._listed_bugs(subject, mismatch)):
            yield Attachment("A change that cures it", change, "diff")
        settings = self._description.diagnosis
        if (settings.cures or settings.optimizations) and _can_be_diagnosed(mismatch):
            works = self._trial(subject, mismatch)
            cures = diagnosis.find_cures(self._toolchain, mismatch.cell.level, works)
            yield Attachment("Flags that each cure it", "\n".join(cures or ["No single flag does."]) + "\n")

    def _guilty_pass(self, subject: Subject, mismatch: Mismatch) -> diagnosis.GuiltyPass | None:
        if not self._description.diagnosis.bisect or not _can_be_diagnosed(mismatch):
            return None
        cell, source = mismatch.cell, self._source(subject)
        works, hint = self._trial(subject, mismatch), self._last_guilty.get(cell)
        guilty = diagnosis.find_guilty_pass(self._toolchain, source, cell.level, works, hint)
        if guilty:
            self._last_guilty[cell] = guilty
        return guilty

    def _listed_bugs(self, subject: Subject, mismatch: Mismatch) -> list[Bug]:
        def cured(source: str, extra: Arguments) -> bool:
            result = self._try(subject, mismatch.cell, source, extra)
            if mismatch.run is None:
                # The build may now get as far as another bug.
                return result.abort is None or result.abort.detail != mismatch.detail
            return is_right(subject, result)

        suspects = bugs.suspects(self._description.bugs, mismatch)
        return bugs.find_guilty(self._source(subject), suspects, cured) if suspects else []

    def _trial(self, subject: Subject, mismatch: Mismatch) -> Callable[[Arguments], bool]:
        """Whether added arguments mend it. A build need only succeed, as the run may meet another bug."""
        source = self._source(subject)

        def works(extra: Arguments) -> bool:
            result = self._try(subject, mismatch.cell, source, extra)
            return result.abort is None if mismatch.run is None else is_right(subject, result)

        return works

    def _try(self, subject: Subject, cell: Cell, source: str, extra: Arguments) -> CellResult:
        attempt = self._toolchain.attempt(source, cell.level, extra, patience=_patience([subject]))
        return result_alone(subject, cell, attempt)

    def _source(self, subject: Subject) -> str:
        seed = "" if subject.source.seed is None else f", from seed {subject.source.seed}"
        return emit(subject, self._description.language, f"mica-fuzz {VERSION}{seed}")


def _can_be_diagnosed(mismatch: Mismatch) -> bool:
    """With a low counter the program is right anyway, and a compiler that hangs takes hours to search."""
    return mismatch.kind is not Kind.BELOW_MINIMUM and (mismatch.kind, mismatch.run) != (Kind.HANG, None)


def _patience(subjects: Sequence[Subject]) -> int:
    steps = max(subject.executions[index].steps for subject in subjects for index in subject.conclusive)
    length = sum(len(subject.text) for subject in subjects)
    return 1 + length // _TEXT_PER_PATIENCE + steps // _STEPS_PER_PATIENCE


def _excerpt(text: str) -> str:
    lines = [line[:1000] for line in text.splitlines()]
    if len(lines) > _LONGEST_OUTPUT:
        lines[_LONGEST_OUTPUT:] = [f"... and {len(lines) - _LONGEST_OUTPUT} more lines"]
    return "".join(f"{line}\n" for line in lines)
