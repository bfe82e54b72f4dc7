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
from fuzz.failure import Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import CellResult
from fuzz.targets.difference import wrong_behaviour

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
        abort, unrun = first.abort or other.abort, first.unrun or other.unrun
        first = replace(first, runs=first.runs | wrong, abort=abort, unrun=unrun)
    return first


def failing_forms(
    subject: Subject, mismatch: Mismatch, run: Callable[[Subject], CellResult]
) -> list[tuple[Subject, Mismatch]]:
    """Each form that fails in the mismatch's cell, with what is wrong with it. There is at least one.

    The forms that fail as the mismatch says come first, and of two such the one without guards. `run` builds
    a form in that cell, and is called only if there are two.
    """
    forms = forms_of(subject)
    found = [(form, _wrong(form, run(form), mismatch)) for form in reversed(forms)] if len(forms) > 1 else []
    failing = [(form, shown[0]) for form, shown in found if shown]
    failing.sort(key=lambda each: _differs(each[1], mismatch))
    # A flaky failure may not show again.
    return failing if failing and not _differs(failing[0][1], mismatch) else [(forms[0], mismatch), *failing]


def _wrong(form: Subject, result: CellResult, like: Mismatch) -> list[Mismatch]:
    return sorted(wrong_behaviour(form, [result]), key=lambda each: _differs(each, like))


def _differs(one: Mismatch, other: Mismatch) -> bool:
    return (one.kind, one.detail) != (other.kind, other.detail)


def source_of(form: Subject, name: str, emitter: Emitter) -> str:
    """The source that the form's case keeps for the target of this name, or else a fresh one."""
    seed = "" if form.source.seed is None else f", from seed {form.source.seed}"
    return dict(form.source.emitted).get(name) or emit(form, emitter, f"mica-fuzz {VERSION}{seed}")


def sources_to_store(subject: Subject, name: str, emitter: Emitter) -> dict[str, str]:
    """The source of each form, under the name by which `source_of` will find it in a case."""
    named = zip((name, name + _WITHOUT_GUARDS), forms_of(subject), strict=False)
    return {key: source_of(form, name, emitter) for key, form in named}
