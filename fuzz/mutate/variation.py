"""From a parent and a seed to a variation: slice, mutate, print the effects, choose inputs and repair."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from fuzz.generate.core.choices import Choices, SeededChoices
from fuzz.generate.core.dry_run import with_lines
from fuzz.generate.core.profile import Profile
from fuzz.generate.pass_orders import draw_pass_order
from fuzz.generate.sample import Sample
from fuzz.mutate.draft import Declined, Draft
from fuzz.mutate.effects import show_effects
from fuzz.mutate.inputs import choose_inputs
from fuzz.mutate.mutations.control import mend_cases
from fuzz.mutate.mutations.routines import open_arguments
from fuzz.mutate.parents import prepared
from fuzz.mutate.registry import MUTATIONS, Mutation
from fuzz.mutate.slices import draw_slice
from fuzz.subject import Source
from fuzz.targets.features import features_of
from mica.limits import deep_recursion
from mica.semantics.rules import RuleError
from mica.syntax.errors import CompileError
from mica.syntax.parser import parse
from mica.syntax.printer import print_program
from mica.tree import nodes

_ATTEMPTS = 3
_COUNTS = (1, 1, 2, 2, 2, 3, 3, 3, 4, 5)
_LONG_RUN = 400
"""In steps. Such runs are mostly loops over arrays, which are not vectorized if they can trap."""
_REDRAWN_PERCENT = 15
"""How often a variation gives up its parent's spelling, its flags or its order of passes."""


def vary(
    parent: Source, seed: int, profile: Profile, donors: Sequence[Source] = (), *, observe: bool = True
) -> Sample | None:
    """The same arguments give the same variation, with its runs. None if no valid one came out.

    Code may be spliced in from the `donors`. Without `observe` the runs are quicker, and lack the values of
    expressions, which the emitters and the derived minimums use.
    """
    choices = SeededChoices(seed)
    with deep_recursion():
        if ready := prepared(parent.text, parent.inputs):
            for _ in range(_ATTEMPTS):
                with suppress(RuleError, CompileError):
                    draft = Draft(ready, draw_slice(ready, choices), choices, profile, donors)
                    if sample := _finished(draft, _mutate(draft), parent, seed, observe):
                        return sample
    return None


def _mutate(draft: Draft) -> tuple[str, ...]:
    """Returns the names of the mutations that it made."""
    table = _by_weight(frozenset(draft.omitted))
    names: list[str] = []
    if draft.chance(70):
        _try(MUTATIONS[open_arguments.__name__], draft, names)
    wanted = len(names) + draft.pick(_COUNTS) + draft.choices.below(1 + min(len(draft.points) // 8, 4))
    for _ in range(6 * wanted):
        if len(names) < wanted:
            _try(draft.pick(table), draft, names)
    return tuple(names)


def _try(mutation: Mutation, draft: Draft, names: list[str]) -> None:
    try:
        mutation.change(draft)
    except Declined:
        return
    except RuleError:
        pass
    else:
        names.append(mutation.name)
    draft.forget()


@cache
def _by_weight(omitted: frozenset[str]) -> list[Mutation]:
    return [each for each in MUTATIONS.values() if not each.needs & omitted for _ in range(each.weight)]


def _finished(
    draft: Draft, names: tuple[str, ...], parent: Source, seed: int, observe: bool
) -> Sample | None:
    show_effects(draft)
    literals = draft.literals()
    draft.apply()
    mend_cases(draft)
    if draft.parent.is_delicate or any(isinstance(each.statement, nodes.Goto) for each in draft.points):
        # Only the parser knows the limits on nesting and size, and where a jump may go.
        draft.program = parse(print_program(draft.program))
    # C needs extra code around an operation that traps, which changes what its compiler does with it.
    avoids_traps = parent.spelling or draft.parent.steps > _LONG_RUN
    percent = 100 if "traps" in draft.parent.features else 15 if avoids_traps else 85
    runs = choose_inputs(draft, literals, "traps" not in draft.omitted and draft.chance(percent), observe)
    if not names or not runs:
        return None
    choices = draft.choices
    source = Source(
        print_program(draft.program),
        tuple(runs),
        _order_of_passes(parent, choices, draft.profile),
        seed,
        # A target draws the spelling and the flags that a program lacks.
        spelling=() if choices.chance(_REDRAWN_PERCENT) else parent.spelling,
        flags=() if choices.chance(_REDRAWN_PERCENT) else parent.flags,
    )
    sample = Sample(source, draft.program, mutations=names)
    sample.executions = with_lines(runs.values())
    return None if draft.omitted and draft.omitted & features_of(sample) else sample


def _order_of_passes(parent: Source, choices: Choices, profile: Profile) -> tuple[str, ...]:
    percent = _REDRAWN_PERCENT if parent.passes else 3
    redraws = "pass_orders" not in profile.never and choices.chance(percent)
    return draw_pass_order(choices) if redraws else parent.passes
