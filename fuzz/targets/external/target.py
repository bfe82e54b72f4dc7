"""A compiler that is a command, as a target: one cell for each of its levels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeAlias

from fuzz.checkout.build import EMITTERS, Digests, class_sources, emitter_sources
from fuzz.emit import emit_batch, has_vectors, spelling_for
from fuzz.emit.c.program import CEmitter
from fuzz.emit.c.spelling import misspelt_choice
from fuzz.failure import Cell, Culprit, Kind, Mismatch, Signature
from fuzz.generate.core.choices import Choices, SeededChoices
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, Attachment, CellResult, FailedBuild, FurtherChecks, Target
from fuzz.targets.external import dead_calls
from fuzz.targets.external.description import Description
from fuzz.targets.external.diagnosis import Diagnoser, Trial
from fuzz.targets.external.flags import FlagCheck, with_listed_flags
from fuzz.targets.external.health import Health
from fuzz.targets.external.reporting.failure import failure_report
from fuzz.targets.external.reporting.lost_call import lost_call_report
from fuzz.targets.external.results import is_right, result_of, results_together
from fuzz.targets.external.tables import Arguments
from fuzz.targets.external.toolchain import Attempt, Toolchain, time_scale
from fuzz.targets.features import features_of
from fuzz.targets.forms import failing_forms, forms_of, merged, source_of, sources_to_store

_MARKED_IN_A_BATCH = 3
"""So many programs of a batch are also compiled with markers, to see that no call that runs is removed."""

_Group: TypeAlias = tuple[Subject, ...]
_Emitter: TypeAlias = Callable[[_Group], str]


class ExternalTarget(Target):
    def __init__(self, description: Description) -> None:
        self.toolchain = Toolchain(description)
        self._description = self.toolchain.description = with_listed_flags(self.toolchain)
        self.dead_calls = dead_calls.DeadCallCounter(self.toolchain)
        self._diagnoser = Diagnoser(self.toolchain)
        self._failed_builds: list[FailedBuild] = []
        self._flag_check = FlagCheck(self.toolchain)
        self.name, self.version = description.name, self.toolchain.version()
        self.omitted_features, self.batch_size = description.omit, description.batch
        self.can_screen = bool(description.screening)
        self.gains_little_from = frozenset(() if has_vectors(description.emitter) else {"vectors"})
        self.health = Health(self.toolchain, self.version)

    def sources(self) -> dict[str, Digests]:
        return {EMITTERS: emitter_sources() | class_sources(type(self._description.emitter))}

    def draw(self, batch: Sequence[Source]) -> list[Source]:
        """The programs that will share a build get the same flags, from the seed of the first."""
        description, drawn = self._description, []
        for position, source in enumerate(batch):
            if position % self.batch_size == 0:
                flags = self._draw_flags(SeededChoices(f"{source.seed} {description.family} flags"))
            added = [] if self._flags(source) else [(description.family, flag) for flag in flags]
            spelling = spelling_for(description.emitter, source)
            drawn.append(replace(source, spelling=spelling, flags=(*source.flags, *added)))
        return drawn

    def _draw_flags(self, choices: Choices) -> list[str]:
        return self._flag_check.draw(choices)

    def _takes(self, flag: str) -> bool:
        return self._flag_check.takes(flag)

    def _flags(self, source: Source) -> Arguments:
        return tuple(flag for family, flag in source.flags if family == self._description.family)

    def toolchain_for(self, subject: Subject) -> Toolchain:
        """The target's commands, with the flags that were drawn for the subject."""
        return self.toolchain.with_flags(self._flags(subject.source))

    def why_no_cells(self, subject: Subject) -> str | None:
        for flag in self._flags(subject.source):
            if not self._takes(flag):
                return (
                    f"refuses {flag!r}"
                    if self._description.pools_with(flag)
                    else f"has no pool with {flag!r}"
                )
        return None

    def why_untested(self, subject: Subject) -> str | None:
        for flag in self._flags(subject.source):
            if needs := [pool.needs for pool in self._description.pools_with(flag) if not pool.runs_here]:
                return f"its code for {flag!r} needs a processor with {', '.join(needs[0])}, and was not run"
        if isinstance(self._description.emitter, CEmitter):
            return misspelt_choice(subject.source.spelling)
        return None

    def can_take(self, subject: Subject) -> bool:
        """Whether it can build the program, whatever flags were drawn for it."""
        omitted = self.omitted_features
        return bool(subject.conclusive) and not (omitted and omitted & features_of(subject))

    def cells(self, subject: Subject) -> list[Cell]:
        if not self.can_take(subject) or self.why_no_cells(subject):
            return []
        return [Cell(self.name, self.name, level) for level in self._description.levels]

    def run(self, subject: Subject, cells: Sequence[Cell], *, thorough: bool = False) -> list[CellResult]:
        """Builds each form of the subject in each cell.

        Counters are read here and not in a batch, where a program's neighbours could change them.
        """
        if not cells:
            return []
        sources = {form: self.source(form) for form in forms_of(subject)}
        results = []
        for cell in cells:
            found = (
                self._run_form(form, text, cell, thorough=thorough, count=form is subject)
                for form, text in sources.items()
            )
            results.append(merged(subject, list(found)))
        wrong = [each for each in results if not is_right(subject, each)]
        self.health.check(wrong, thorough=thorough)
        # Flags that each keep the meaning of a program may change it together, or at another level.
        flags = tuple(filter(self._description.pools_with, self._flags(subject.source)))
        if self.health.is_proven and flags:
            for result in (each for each in wrong if each.runs):
                self._flag_check.require_meaning(flags, result.cell.level)
        return results

    def _run_form(
        self, form: Subject, source: str, cell: Cell, *, thorough: bool = False, count: bool = False
    ) -> CellResult:
        return result_of(
            form, cell, self._attempt(form.programs, source, cell, thorough=thorough, count=count)
        )

    def run_batch(self, subjects: Sequence[Subject]) -> list[list[CellResult]]:
        return self._run_groups(subjects, self._begin_matrix)

    def screen_batch(self, subjects: Sequence[Subject]) -> list[list[CellResult]]:
        """One build is a whole test, since the reference is the oracle."""
        return self._run_groups(subjects, self._draw_cell) if self.can_screen else []

    def _begin_matrix(self, group: _Group) -> list[Cell]:
        self._sample_markers(group)
        return self.cells(group[0])

    def _draw_cell(self, group: _Group) -> list[Cell]:
        tickets = [level for level, weight in self._description.screening.items() for _ in range(weight)]
        return [Cell(self.name, self.name, SeededChoices(f"{group[0].source.seed} level").pick(tickets))]

    def _run_groups(
        self, subjects: Sequence[Subject], cells_of: Callable[[_Group], list[Cell]]
    ) -> list[list[CellResult]]:
        """Each hang takes seconds, so some programs may get no result. `_run_after_hang` says which."""
        results: dict[Subject, list[CellResult]] = {subject: [] for subject in subjects}
        self._failed_builds = []
        text_of = cache(lambda group: emit_batch(_all_forms(group), self._description.emitter))
        for group in self._groups([subject for subject in results if self.cells(subject)]):
            for cell in cells_of(group):
                found = self._run_together(group, cell, text_of)
                for subject, result in found.items():
                    results[subject].append(result)
                group = tuple(subject for subject, result in found.items() if not _hangs(result))
        self.health.check([build.result for build in self._failed_builds])
        return [results[subject] for subject in subjects]

    def _groups(self, subjects: Sequence[Subject]) -> Iterator[_Group]:
        """Only programs with the same flags can share a build."""
        by_flags: dict[Arguments, list[Subject]] = {}
        for subject in subjects:
            by_flags.setdefault(self._flags(subject.source), []).append(subject)
        for alike in by_flags.values():
            for start in range(0, len(alike), self.batch_size):
                yield tuple(alike[start : start + self.batch_size])

    def _sample_markers(self, group: _Group) -> None:
        """Compiles a few programs with markers. Under `--against`, the comparison does so for them all."""
        if (levels := self.dead_calls.levels) and not self.comparison and len(group) > 1:
            level = levels[(group[0].source.seed or 0) % len(levels)]
            self.dead_calls.together(group[:_MARKED_IN_A_BATCH], level)

    def further_checks(
        self, subject: Subject, results: Sequence[CellResult], wanted: Kind | None = None
    ) -> FurtherChecks:
        """Adds the count of dead calls to the counters of each build that has any, and checks the live ones.

        That takes another compilation, which `run` would waste on each candidate in shrinking wrong code.
        """
        checks = FurtherChecks()
        if wanted not in (None, Kind.BROKEN_CLAIM, Kind.COMPILER_CRASH) or subject.source.neighbours:
            return checks
        for result in results:
            level, alone = result.cell.level, result.counters is not None
            if level in self.dead_calls.levels and (alone or self.dead_calls.is_suspect(subject, level)):
                removed = self.dead_calls.alone(subject, level)
                checks.mismatches += removed.mismatches(result.cell)
                if result.counters is not None:
                    result.counters = {**result.counters, dead_calls.COUNTER: len(removed.dead)}
        return checks

    def total_counters(self, group: Sequence[Subject], level: str) -> dict[str, int] | None:
        """The counters of one build of all these programs without drawn flags, or None if it fails."""
        source, scale = self.source(Subject.together(group)), time_scale(group)
        return self.toolchain.attempt(source, level, scale=scale, programs=len(group), count=True).counters

    def failed_builds(self) -> list[FailedBuild]:
        return self._failed_builds

    def _attempt(
        self,
        programs: _Group,
        source: str,
        cell: Cell,
        *,
        thorough: bool = False,
        count: bool = False,
    ) -> Attempt:
        scale = time_scale(programs)
        return self.toolchain_for(programs[0]).attempt(
            source,
            cell.level,
            scale=scale,
            programs=len(programs),
            thorough=thorough,
            count=count,
            expected=programs,
        )

    def _attempt_together(self, group: _Group, cell: Cell, text_of: _Emitter) -> Attempt:
        forms = _all_forms(group)
        attempt, subject = self._attempt(forms, text_of(group), cell), Subject.together(forms)
        if not is_right(subject, result := result_of(subject, cell, attempt)):
            self._failed_builds.append(FailedBuild(group, result))
        return attempt

    def _run_together(self, group: _Group, cell: Cell, text_of: _Emitter) -> dict[Subject, CellResult]:
        """Builds the group in one file. If a crash spoils all its results, each half is built in turn."""
        if len(group) <= 1:
            return {subject: self.run(subject, [cell])[0] for subject in group}
        attempt = self._attempt_together(group, cell, text_of)
        if attempt.last.timed_out:
            return self._run_after_hang(group, cell, text_of)
        return self._split(group, cell, text_of, attempt)

    def _split(
        self, group: _Group, cell: Cell, text_of: _Emitter, attempt: Attempt
    ) -> dict[Subject, CellResult]:
        if results := results_together(forms := _all_forms(group), cell, attempt):
            by_form = dict(zip(forms, results, strict=True))
            return {each: merged(each, [by_form[form] for form in forms_of(each)]) for each in group}
        first, second = group[: len(group) // 2], group[len(group) // 2 :]
        return self._run_together(first, cell, text_of) | self._run_together(second, cell, text_of)

    def _run_after_hang(self, group: _Group, cell: Cell, text_of: _Emitter) -> dict[Subject, CellResult]:
        """Builds the programs one by one up to the first that hangs. Halving would wait for many hangs.

        The rest are then built together. If they hang too, hangs are common, and they get no result. That
        needs a confirmed hang, so that programs are never left out of a campaign that finds nothing.
        """
        found: dict[Subject, CellResult] = {}
        for subject in group:
            (found[subject],) = self.run(subject, [cell])
            if _hangs(found[subject]):
                break
        rest = group[len(found) :]
        if len(rest) <= 1:
            return found | self._run_together(rest, cell, text_of)
        attempt = self._attempt_together(rest, cell, text_of)
        if not attempt.last.timed_out:
            return found | self._split(rest, cell, text_of, attempt)
        (again,) = self.run(subject, [cell], thorough=True)
        if not _hangs(again):
            return found | {subject: again} | self._run_together(rest, cell, text_of)
        return found

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        if dead_calls.is_about_markers(mismatch):
            return Culprit(self.name)
        return self._culprit(self._trial(subject, mismatch)) or Culprit(self.name)

    def _culprit(self, trial: Trial) -> Culprit | None:
        return self._diagnoser.culprit(trial)

    def identify(self, signature: Signature) -> str | None:
        is_listed = any(signature.culprit == Culprit(bug.name) for bug in self._description.bugs)
        return signature.culprit.name if is_listed else None

    def cures(self, subject: Subject, mismatch: Mismatch) -> Sequence[str]:
        if dead_calls.is_about_markers(mismatch):
            return ()
        return self._diagnoser.cures(self._trial(subject, mismatch))

    def quick_attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        return self._source_and_commands(self._trial(subject, mismatch))

    def _source_and_commands(self, trial: Trial) -> list[Attachment]:
        toolchain, emitter, level = trial.toolchain, self._description.emitter, trial.mismatch.cell.level
        title = f"The test, {toolchain.source_name}"
        return [
            Attachment(title, trial.source, emitter.name, emitter.suffix),
            Attachment("The commands", f"# {self.version}\n{toolchain.script(level)}", "sh"),
        ]

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        level = mismatch.cell.level
        if dead_calls.is_about_markers(mismatch):
            lost = mismatch.detail == dead_calls.COUNTER and lost_call_report(subject, level, self.toolchain)
            return lost or self.dead_calls.attachments(subject, level)
        trial = self._trial(subject, mismatch)
        found = self._source_and_commands(trial) if trial.runs_right else self._report(trial)
        self.health.check([], thorough=True)
        return found

    def _report(self, trial: Trial) -> list[Attachment]:
        return failure_report(trial, self._diagnoser)

    def _trial(self, subject: Subject, mismatch: Mismatch) -> Trial:
        """The trial's subject is the form that fails, which may have only some of the subject's inputs.

        If both forms fail, a listed bug in one of them must not hide an unknown bug in the other.
        """
        failing = failing_forms(
            subject, mismatch, lambda each: self._run_form(each, self.source(each), mismatch.cell)
        )
        toolchain = self.toolchain_for(subject)
        if mismatch.run is None:
            # A build that fails needs no linker or emulator, and so neither does its report.
            toolchain = toolchain.described_by(replace(toolchain.description, machines={}))
        trials = [Trial(toolchain, form, self.source(form), shown) for form, shown in failing]
        listed = {Culprit(bug.name) for bug in self._description.bugs}
        if len(trials) == 1 or not listed:
            return trials[0]
        return next((each for each in trials if self._diagnoser.culprit(each) not in listed), trials[0])

    def source(self, form: Subject) -> str:
        return source_of(form, self._description.family, self._description.emitter)

    def sources_to_store(self, subject: Subject, mismatches: Sequence[Mismatch]) -> dict[str, str]:
        sources = sources_to_store(subject, self._description.family, self._description.emitter)
        if any(map(dead_calls.is_about_markers, mismatches)):
            sources[self.dead_calls.stored_name] = self.dead_calls.source([subject])
        return sources


def _all_forms(group: _Group) -> _Group:
    return tuple(form for subject in group for form in forms_of(subject))


def _hangs(result: CellResult) -> bool:
    return any(
        isinstance(each, Abort) and each.kind is Kind.HANG for each in (result.abort, *result.runs.values())
    )
