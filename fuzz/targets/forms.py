"""The forms in which a target builds an emitted program, so that a guard cannot hide wrong code.

An emitted program has a guard before each operation that traps on one of its inputs, and all its runs go
through that guard. A guard can stop the optimization that goes wrong, as an early exit stops a vectorizer.
So a program of which only some inputs trap has a second form, which is the program on its other inputs
alone. That form has no guards.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from fuzz.checkout.version import VERSION
from fuzz.emit import Emitter, emit
from fuzz.failure import Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.difference import difference

_WITHOUT_GUARDS = " without guards"
"""Follows the target's name where a case stores the source of the second form."""

_UNGUARDED: WeakKeyDictionary[Subject, Subject] = WeakKeyDictionary()
"""Every level and every target gets the same object, and so shares the work of emitting it."""


def forms_of(subject: Subject) -> tuple[Subject, ...]:
    """What to build for the subject: one file for each form. The first form makes all the subject's runs.

    Programs that share a build have all their forms in one file, which saves starting the compiler again.
    """
    if subject.source.neighbours:
        shared = Subject.together([form for each in subject.programs for form in forms_of(each)])
        shared.source = replace(shared.source, emitted=subject.source.emitted)
        return (shared,)
    indices = _without_traps(subject)
    if len(indices) in (0, len(subject.conclusive)):
        return (subject,)
    stored = (each for each in subject.source.emitted if each[0].endswith(_WITHOUT_GUARDS))
    source = replace(
        subject.source,
        inputs=tuple(subject.inputs[index] for index in indices),
        emitted=tuple((name.removesuffix(_WITHOUT_GUARDS), text) for name, text in stored),
    )
    if subject not in _UNGUARDED or _UNGUARDED[subject].source != source:
        _UNGUARDED[subject] = form = Subject(source, subject.program, subject.max_steps)
        form.executions = tuple(subject.executions[index] for index in indices)
    return subject, _UNGUARDED[subject]


def _without_traps(subject: Subject) -> list[int]:
    return [index for index in subject.conclusive if not subject.executions[index].outcome.trap]


def merged(subject: Subject, results: Sequence[CellResult]) -> CellResult:
    """Makes one result of those that the subject's forms gave in one cell. A wrong run wins over a right one.

    The counters are those of the first form.
    """
    first, *others = results
    for other in others:
        indices = _without_traps(subject)
        runs = {indices[position]: run for position, run in other.runs.items()}
        wrong = {index: run for index, run in runs.items() if run != subject.executions[index].outcome}
        first = replace(first, runs=first.runs | wrong, abort=first.abort or other.abort)
    return first


def failing_form(
    subject: Subject, mismatch: Mismatch, run: Callable[[Subject], CellResult]
) -> tuple[Subject, Mismatch]:
    """The form that shows the mismatch, and the mismatch with that form's own number for its input.

    If both forms show it, this is the one without guards. `run` builds a form in the mismatch's cell.
    """
    first, *others = forms_of(subject)
    indices = _without_traps(subject)
    if others and (mismatch.run is None or mismatch.run in indices):
        own = replace(mismatch, run=None if mismatch.run is None else indices.index(mismatch.run))
        if _symptom(others[0], run(others[0]), own.run) == (own.kind, own.detail):
            return others[0], own
    return first, mismatch


def _symptom(form: Subject, result: CellResult, index: int | None) -> tuple[Kind, str] | None:
    actual = result.abort if index is None else result.runs.get(index)
    if isinstance(actual, Abort):
        return actual.kind, actual.detail
    if actual is None or index is None or actual == form.outcomes[index]:
        return None
    return difference(form.outcomes[index], actual)[0], ""


def source_of(form: Subject, name: str, emitter: Emitter) -> str:
    """The source that the form's case keeps for the target of this name, or else a fresh one."""
    seed = "" if form.source.seed is None else f", from seed {form.source.seed}"
    return dict(form.source.emitted).get(name) or emit(form, emitter, f"mica-fuzz {VERSION}{seed}")


def sources_to_store(subject: Subject, name: str, emitter: Emitter) -> dict[str, str]:
    """The source of each form, under the name by which `source_of` will find it in a case."""
    named = zip((name, name + _WITHOUT_GUARDS), forms_of(subject), strict=False)
    return {key: source_of(form, name, emitter) for key, form in named}
