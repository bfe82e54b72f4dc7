"""The judge runs a program on every target, and turns what goes wrong into failures with signatures."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.failure import COMPARED, Cell, Culprit, Failure, Kind, Mismatch, Signature
from fuzz.judge import compare
from fuzz.judge.against import open_comparison
from fuzz.judge.shared_builds import unexplained_failures
from fuzz.subject import Subject
from fuzz.targets.base import Attachment, CellResult, Comparison, Target
from fuzz.targets.branch import Branch
from fuzz.targets.difference import wrong_behaviour
from fuzz.targets.registry import check_choice, open_target


@dataclass(slots=True)
class Verdict:
    results: list[CellResult] = field(default_factory=list)
    mismatches: list[Mismatch] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    """The mismatches, grouped by what caused them. The program passed if there is none."""
    further_checks: Counter[str] = field(default_factory=Counter)
    """How many checks of each sort the targets made of their own."""
    shared: list[tuple[Subject, Verdict]] = field(default_factory=list)
    """Each failing shared build that begins with this program, with its verdict. Only a batch has any."""
    cut_short: bool = False
    """Whether a target left out cells of this program, because other programs of its batch hang."""

    @property
    def reached(self) -> frozenset[int]:
        """The compiler's branches that any of the builds took."""
        return frozenset().union(*(result.reached for result in self.results))


class Judge:
    """Opens targets and judges programs on them. Use it in a `with` block, from one thread at a time.

    The built-in targets run no compiler's code in the calling process.
    """

    def __init__(
        self,
        targets: Sequence[str | Path | Target] = ("mica",),
        faults: Sequence[str] = (),
        *,
        against: str | None = None,
        waived: Collection[str] = (),
    ) -> None:
        """`against` names an old build to compare with. The counters in `waived` get no derived minimums."""
        check_choice(targets, faults)
        self.faults = tuple(faults)
        self.comparison: Comparison | None = None
        self.targets: dict[str, Target] = {}
        with ExitStack() as opened:
            for index, given in enumerate(targets):
                if given in targets[:index]:
                    continue
                target = open_target(str(given), faults) if isinstance(given, str | Path) else given
                opened.callback(target.close)
                if target.name in self.targets:
                    raise SetupError(f"two targets are named '{target.name}'; give one another 'name'")
                self.targets[target.name] = target
            for target in self.targets.values() if waived else ():
                target.waived = frozenset(waived)
            if against is not None:
                self.comparison = open_comparison(self.targets.values(), against)
                opened.callback(self.comparison.close)
            self._opened = opened.pop_all()

    def __enter__(self) -> Judge:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def cpu_seconds(self) -> float:
        """The CPU time of this process and of all that it started, so far."""
        helpers: list[Target | Comparison] = [*self.targets.values(), *filter(None, [self.comparison])]
        return sum(os.times()[:4]) + sum(each.live_cpu_seconds for each in helpers)

    def draw(self, batch: Sequence[Subject]) -> None:
        """Gives new programs the spellings and flags that the targets draw, before anything builds them."""
        given = [each.source.spelling for each in batch]
        for target in self.targets.values():
            # A target draws spellings only for a program without any, so it must not see another target's.
            sources = [replace(each.source, spelling=own) for each, own in zip(batch, given, strict=True)]
            for subject, source in zip(batch, target.draw(sources), strict=True):
                spelling = dict.fromkeys((*subject.source.spelling, *source.spelling))
                subject.source = replace(source, spelling=tuple(spelling))

    def check(self, subject: Subject) -> list[Failure]:
        return self.judge(subject).failures

    def judge(self, subject: Subject) -> Verdict:
        """Runs the program in every cell of every target."""
        verdict = Verdict()
        for target in self.targets.values():
            results = target.run(subject, target.cells(subject))
            _add_failures(subject, target, _examine(subject, target, results), verdict, confirmed=False)
        return verdict

    def judge_batch(self, subjects: Sequence[Subject]) -> list[Verdict]:
        verdicts = [Verdict() for _ in subjects]
        if self.comparison:
            self.comparison.prepare(subjects)
        for target in self.targets.values():
            if target.batch_size > 1:
                _judge_sharing(target, subjects, target.run_batch(subjects), verdicts)
                continue
            for subject, results, verdict in zip(subjects, target.run_batch(subjects), verdicts, strict=True):
                found = _examine(subject, target, results)
                if _needs_second_run(found):
                    alone = _examine(subject, target, target.run(subject, target.cells(subject)))
                    # A failure that does not repeat still counts, and the campaign will call it flaky.
                    found = alone if alone.mismatches else found
                _add_failures(subject, target, found, verdict, confirmed=False)
        return verdicts

    def screen(self, subject: Subject, near: Branch | None = None) -> Verdict:
        """Runs only the targets' cheap cells. The verdict has their mismatches, and no failures.

        With `near`, the cells are those that can reach that branch.
        """
        verdict = Verdict()
        for target in self.targets.values():
            if results := target.screen_near(subject, near) if near else target.screen(subject):
                # Minimums are derived from the values of a full run of the reference, which is not made here.
                found = _examine(subject, target, results, Kind.BROKEN_CLAIM, compares=True)
                verdict.results += results
                verdict.mismatches += found.mismatches
                verdict.further_checks += found.further_checks
        return verdict

    def screen_batch(self, subjects: Sequence[Subject]) -> list[Verdict]:
        """Screens new programs. A target that shares builds also judges those that fail, in all its cells."""
        verdicts = [self.screen(subject) for subject in subjects]
        for target in self.targets.values():
            if batch := target.screen_batch(subjects):
                _judge_sharing(target, subjects, batch, verdicts, most_cells=1)
        return verdicts

    def judge_screened(self, subject: Subject, screened: Verdict) -> Verdict:
        """Judges a program that failed its screening. If it passes now, the failure counts as flaky."""
        judged = {failure.signature.target for failure in screened.failures}
        if all(mismatch.cell.target in judged for mismatch in screened.mismatches):
            return screened
        verdict = self.judge(subject)
        if not verdict.mismatches:
            _add_flaky_failure(screened, verdict)
        return verdict

    def reproduce(self, subject: Subject, failure: Failure, *, thorough: bool = False) -> Failure | None:
        """Returns the failure as this program shows it, if it does. Only the cells that it needs are run."""
        signature, witness = failure.signature, failure.witness.cell
        target = self.targets[signature.target]
        cells = [cell for cell in target.cells(subject) if cell.level == witness.level]
        if signature.kind is not Kind.COUNTERS_DISAGREE:
            cells = [cell for cell in cells if cell == witness]
        if not cells:
            return None
        results = target.run(subject, cells, thorough=thorough)
        mismatches = _examine(subject, target, results, signature.kind).mismatches
        # Code on its way to a crash, such as a runaway recursion, may meet the short time limit first.
        if (
            signature.kind is Kind.RUN_CRASH
            and not thorough
            and any(each.kind is Kind.HANG for each in mismatches)
        ):
            return self.reproduce(subject, failure, thorough=True)
        for mismatch in mismatches:
            if (mismatch.kind, mismatch.detail) == (signature.kind, signature.detail):
                same = _culprit(subject, target, results, mismatch) == signature.culprit
                return replace(failure, witness=mismatch) if same else None
        return None

    def check_cell(self, subject: Subject, cell: Cell) -> list[Failure]:
        """The failures in one cell. A verdict on the matrix blames only the first of the cells that fail."""
        target, verdict = self.targets[cell.target], Verdict()
        _add_failures(subject, target, _examine(subject, target, target.run(subject, [cell])), verdict, False)
        return verdict.failures

    def signatures_by_cell(
        self, subject: Subject, verdict: Verdict, name: str
    ) -> list[tuple[Cell, Signature]]:
        """Lists every way in which a program fails in a target, for telling whether two show one bug.

        A verdict blames only the first failing level, and leaves out broken claims if the code is wrong.
        """
        target = self.targets[name]
        built = [each for each in verdict.results if each.cell.target == name and not each.abort]
        claims = target.further_checks(subject, built, Kind.BROKEN_CLAIM).mismatches
        blamed = {failure.witness: failure.signature.culprit for failure in verdict.failures}
        by_level: dict[tuple[Kind, str, str], Signature] = {}
        found = []
        for each in (*verdict.mismatches, *claims):
            if each.cell.target == name:
                if (key := (each.kind, each.detail, each.cell.level)) not in by_level:
                    culprit = blamed.get(each) or _culprit(subject, target, verdict.results, each)
                    by_level[key] = Signature(each.kind, name, culprit, each.detail)
                found.append((each.cell, by_level[key]))
        return list(dict.fromkeys(found))

    def attachments(self, subject: Subject, failure: Failure) -> list[Attachment]:
        target = self.targets[failure.signature.target]
        return _explainer(target, failure.witness).attachments(subject, failure.witness)


def _needs_second_run(found: Verdict) -> bool:
    """Whether a program that failed in a batch must be run again alone.

    A hang need not be, since it is confirmed later. Nor need worse code, which was measured on the program
    alone.
    """
    return any(mismatch.kind not in (Kind.HANG, *COMPARED) for mismatch in found.mismatches)


def _judge_sharing(
    target: Target,
    subjects: Sequence[Subject],
    batch: Sequence[list[CellResult]],
    verdicts: Sequence[Verdict],
    most_cells: int | None = None,
) -> None:
    """Judges the results of a target that shares builds, where a failure may be the work of a neighbour."""
    passing: dict[Subject, Verdict] = {}
    alone: list[Mismatch] = []
    unrepeated: list[tuple[Subject, list[CellResult]]] = []
    for subject, results, verdict in zip(subjects, batch, verdicts, strict=True):
        found, earlier = _examine(subject, target, results), len(verdict.mismatches)
        if suspected := _needs_second_run(found):
            found = _examine(subject, target, target.run(subject, target.cells(subject)))
        _add_failures(subject, target, found, verdict, confirmed=False)
        if wrong := [each for each in verdict.mismatches[earlier:] if each.kind not in COMPARED]:
            alone += wrong
        elif len(found.results) < len(target.cells(subject)[:most_cells]):
            verdict.cut_short = True
        else:
            passing[subject] = verdict
            unrepeated += [(subject, results)] if suspected else []
    builds = target.failed_builds()
    for subject, result, repeated in unexplained_failures(target, builds, passing, alone):
        verdict = Verdict()
        if repeated:
            _add_failures(subject, target, _examine(subject, target, [result]), verdict, confirmed=True)
        else:
            _add_flaky_failure(_examine(subject, target, [result]), verdict)
        passing[subject.programs[0]].shared.append((subject, verdict))
    if not builds and not alone:
        for subject, results in unrepeated:
            _add_flaky_failure(_examine(subject, target, results), passing[subject])


def _add_flaky_failure(found: Verdict, verdict: Verdict) -> None:
    """Adds a failure that did not repeat. It gets no culprit, since any change would seem to cure it."""
    if mismatch := next((each for each in found.mismatches if each.kind not in (Kind.HANG, *COMPARED)), None):
        name = mismatch.cell.target
        abort = next(result.abort for result in found.results if result.cell == mismatch.cell)
        culprit = (abort and abort.culprit) or Culprit(name)
        signature = Signature(mismatch.kind, name, culprit, mismatch.detail)
        verdict.mismatches.append(mismatch)
        verdict.failures.append(Failure(signature, mismatch, (mismatch.cell,)))


def _add_failures(
    subject: Subject, target: Target, found: Verdict, verdict: Verdict, confirmed: bool
) -> None:
    """Groups what was `found` in one target by its cause, and adds it to the verdict on all targets."""
    hung = next((mismatch.cell for mismatch in found.mismatches if mismatch.kind is Kind.HANG), None)
    if hung and not confirmed:
        again = _examine(subject, target, target.run(subject, [hung], thorough=True), Kind.HANG)
        if not any(mismatch.kind is Kind.HANG for mismatch in again.mismatches):
            found = _examine(subject, target, target.run(subject, target.cells(subject), thorough=True))
    verdict.results += found.results
    verdict.mismatches += found.mismatches
    verdict.further_checks += found.further_checks
    groups: dict[tuple[Kind, str], list[Mismatch]] = {}
    for mismatch in found.mismatches:
        groups.setdefault((mismatch.kind, mismatch.detail), []).append(mismatch)
    for group in groups.values():
        verdict.failures += _failures_of(subject, target, found.results, group)


def _failures_of(
    subject: Subject, target: Target, results: list[CellResult], group: list[Mismatch]
) -> list[Failure]:
    """Makes failures of mismatches that have one kind and detail.

    Later cells share the culprit of the first. But a listed bug is recognized by a test of one cell, so the
    cell after it is blamed afresh.
    """
    firsts: dict[Cell, Mismatch] = {}
    for mismatch in group:
        firsts.setdefault(mismatch.cell, mismatch)
    failures: dict[Signature, Failure] = {}
    signature = None
    for cell, mismatch in firsts.items():
        if signature is None or target.identify(signature):
            culprit = _culprit(subject, target, results, mismatch)
            signature = Signature(mismatch.kind, target.name, culprit, mismatch.detail)
        failure = failures.get(signature, Failure(signature, mismatch, ()))
        failures[signature] = replace(failure, cells=(*failure.cells, cell))
    return list(failures.values())


def _examine(
    subject: Subject,
    target: Target,
    results: list[CellResult],
    wanted: Kind | None = None,
    compares: bool = False,
) -> Verdict:
    """Finds the mismatches in one target's results. They are not yet grouped into failures.

    With a `wanted` kind, checks for other kinds may be left out. `compares` keeps the comparison with an old
    build even then.
    """
    # Further checks are skipped if the code is wrong, since they would only repeat that less clearly.
    if found := [*wrong_behaviour(subject, results), *compare.disagreements(results)]:
        return Verdict(results, found)
    further = target.further_checks(subject, results, wanted)
    verdict = Verdict(results, further.mismatches, further_checks=further.made)
    if target.comparison and (compares or wanted in (None, *COMPARED)):
        _add_differences(verdict, target.comparison.differences(subject, results))
    return verdict


def _add_differences(verdict: Verdict, differences: list[Mismatch] | None) -> None:
    if differences is None:
        verdict.further_checks["uncompared"] += 1
        return
    if any(each.kind is Kind.WORSE_CODE for each in differences):
        # A missed minimum is the same loss, and the comparison shows it better.
        verdict.mismatches = [each for each in verdict.mismatches if each.kind is not Kind.BELOW_MINIMUM]
    verdict.mismatches += differences


def _explainer(target: Target, mismatch: Mismatch) -> Target | Comparison:
    return target.comparison if target.comparison and mismatch.kind in COMPARED else target


def _culprit(subject: Subject, target: Target, results: Sequence[CellResult], mismatch: Mismatch) -> Culprit:
    abort = next(result.abort for result in results if result.cell == mismatch.cell)
    return (abort and abort.culprit) or _explainer(target, mismatch).blame(subject, mismatch)
