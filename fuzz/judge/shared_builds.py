"""Finds the failures that need several programs in one build, since no program shows them alone."""

from collections.abc import Collection, Iterator, Sequence

from fuzz.failure import Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import CellResult, FailedBuild, Target
from fuzz.targets.difference import wrong_behaviour


def unexplained_failures(
    target: Target,
    builds: Sequence[FailedBuild],
    passing: Collection[Subject],
    alone: Sequence[Mismatch],
) -> Iterator[tuple[Subject, CellResult, bool]]:
    """For each symptom that no program shows alone, yields the smallest build that shows it.

    With the build come its result, and whether it failed a second time. `passing` are the programs that pass
    alone, and `alone` is what went wrong with the others.
    """
    explained = set(map(_symptom, alone))
    for build in sorted(builds, key=lambda each: len(each.programs)):
        seen = next(wrong_behaviour(build.programs[0], [build.result]))
        innocent = [each for each in build.programs if each in passing]
        if _symptom(seen) in explained or len(innocent) < 2:
            continue
        subject, hung = Subject.together(innocent), seen.kind is Kind.HANG
        (again,) = target.run(subject, [seen.cell], thorough=hung)
        if repeated := next(wrong_behaviour(subject, [again]), None):
            explained.add(_symptom(repeated))
            yield subject, again, True
        # As with one program, a hang counts only if it repeats with the longer limit.
        elif len(innocent) == len(build.programs) and not hung:
            explained.add(_symptom(seen))
            yield subject, build.result, False


def _symptom(mismatch: Mismatch) -> tuple[Kind, str] | None:
    """All wrong runs have one symptom, since chance decides how bad code shows itself."""
    return (mismatch.kind, mismatch.detail) if mismatch.run is None else None
