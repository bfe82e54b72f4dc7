"""Chooses how to shrink a case: as a tree, as a tree with some of its layout kept, or as plain text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fuzz.shrink.choices import drop_choices
from fuzz.shrink.search import OutOfTime, Predicate, Search, Shrunk
from fuzz.shrink.shared_builds import shrink_build
from fuzz.shrink.text.damage import isolate
from fuzz.shrink.text.deletion import shrink_text
from fuzz.shrink.text.input_lines import drop_input_lines
from fuzz.shrink.text.layout import Layout
from fuzz.shrink.tree import TreeShrinker, printed_afresh
from fuzz.subject import Subject

_TRIES = 4
"""One missed failure must not make the shrinker give up the tree and delete text, which ends far worse."""


def shrink(
    subject: Subject,
    predicates: Sequence[Predicate],
    *,
    time_limit: float | None = None,
    on_improve: Callable[[Subject], None] | None = None,
    keep_names: bool = False,
) -> Shrunk:
    """Return the smallest case found that satisfies the predicate. The subject itself must satisfy it.

    `predicates` holds one copy of the predicate for each thread; their number does not change the result.
    `on_improve` gets each new best case, in the calling thread. With `keep_names`, nothing is renamed.
    """
    if subject.source.emitted:
        subject = replace(subject, source=subject.source.afresh())
    shrink_one = partial(_shrink_program, keep_names=keep_names)
    if subject.source.neighbours:
        return shrink_build(subject, predicates, time_limit, on_improve, shrink_one)
    return shrink_one(subject, predicates, time_limit, on_improve)


def _shrink_program(
    subject: Subject,
    predicates: Sequence[Predicate],
    time_limit: float | None,
    on_improve: Callable[[Subject], None] | None,
    keep_names: bool,
) -> Shrunk:
    timed_out = False
    with Search(subject, predicates, time_limit, on_improve, keep_names) as search:
        try:
            _shrink(search)
        except OutOfTime:
            timed_out = True
    return Shrunk(replace(search.smallest, max_steps=subject.max_steps), search.predicate_calls, timed_out)


def _shrink(search: Search) -> None:
    """Shrink the tree whenever there is one. Deleting text takes far more calls, so it is the last resort."""
    if search.best.program is None:
        _shrink_around_damage(search)
        shrink_text(search)
    if search.best.program:
        drop_choices(search)
        drop_input_lines(search)
    if search.best.program and not _survives_printing(search):
        if _keep_needed_layout(search):
            TreeShrinker(search, keeps_layout=True).run()
        if not _survives_printing(search):
            shrink_text(search)
    if _survives_printing(search):
        TreeShrinker(search, keeps_layout=False).run()
        while drop_choices(search):
            TreeShrinker(search, keeps_layout=False).run()


def _shrink_around_damage(search: Search) -> None:
    """Shrink the valid part of a damaged text. Each candidate is tested with the damage put back."""
    damage = isolate(search.best.text)
    if damage is None:
        return

    def still_fails(valid: Subject) -> bool:
        text = damage.restored(valid.text)
        return text is not None and search.accepts(replace(valid.source, text=text), any_text=True)

    start = Subject.parse(replace(search.best.source, text=damage.program), search.step_budget)
    with Search(start, [still_fails], keep_names=search.keep_names) as inner:
        if _keep_needed_layout(inner):
            TreeShrinker(inner, keeps_layout=True).run()


def _survives_printing(search: Search) -> bool:
    """Return whether the best case still fails when it is printed from its tree, without its layout."""
    source = printed_afresh(search)
    return source is not None and (source == search.best.source or search.accepts_in_any_try(source, _TRIES))


def _keep_needed_layout(search: Search) -> bool:
    """Reprint the best case, keeping only the layout that the failure needs. Return whether that worked."""
    written, plain = search.best.source, printed_afresh(search)
    if plain is None:
        return False

    def holds(text: str) -> bool:
        source = replace(written, text=text)
        return Subject.of_any_text(source).program is not None and search.holds(source)

    # Spare brackets can go only in pairs, so first try without any of them.
    layout = Layout.between(plain.text, written.text, same_tokens=True)
    if not holds(layout.text):
        layout = Layout.between(plain.text, written.text)
    return search.move_to(replace(written, text=layout.reduced(holds).text))
