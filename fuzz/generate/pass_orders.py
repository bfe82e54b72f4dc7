"""Random orders of Mica's passes. A pass then meets IR that its usual predecessors would have tidied."""

from fuzz.generate.core.choices import Choices
from mica.opt.pipeline import PASSES, check_order


def draw_pass_order(choices: Choices) -> tuple[str, ...]:
    """Each pass goes to a random place, and stays if the pipeline's ordering rules allow it there."""
    order = ["ssa"] if choices.chance(85) else []
    for _ in range(choices.between(6, 16)):
        at = choices.between(min(1, len(order)), len(order))
        longer = [*order[:at], choices.pick(list(PASSES)), *order[at:]]
        try:
            check_order(longer)
        except ValueError:
            continue
        order = longer
    return tuple(order)
