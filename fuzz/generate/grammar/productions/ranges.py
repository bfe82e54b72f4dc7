"""Integer expressions that stay between two bounds, each for a reason that a range analysis can follow.

Each can take the values at both ends of its range. A caller that asks for a range that is one too wide for
an array thus tests whether the analysis is off by one.
"""

from fuzz.edit.build import binary, to
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.ranges import moved, widened
from fuzz.generate.core.scope import Purity
from mica.semantics import rules
from mica.tree.nodes import Expression
from mica.tree.types import INTEGERS, Scalar

RANGED = Symbol.RANGED
_WIDEST = 100


def types_for(*numbers: int) -> list[Scalar]:
    """The integer types that hold the numbers, the narrowest first."""
    return [type for type in INTEGERS if type.low <= min(numbers) and max(numbers) <= type.high]


def _variable(b: Builder) -> Expression:
    type = b.integer_type()
    if b.wants_traps and b.scope.effects is not Purity.PURE and b.chance(60):
        return b.from_input(type, (-1, -1, -5, type.low, type.high) if type.signed else (0, type.high))
    # An element here would need an index in turn, and so on without end.
    whole = [part for part in b.scope.readable.get(type, ()) if not part[1]]
    if whole and (b.room < 0 or b.chance(70)):
        return b.reach(b.pick(whole))
    return to(type, b.integer(type) if b.room >= 0 else rules.integer(b.numbers.integer(type)))


@production("literal_in_range", RANGED, 30, leaf=True)
def literal_in_range(b: Builder, low: int, high: int) -> Expression:
    return rules.integer(b.pick((low, high)) if b.chance(50) else b.between(low, high))


@production("masked", RANGED, 28, leaf=True)
def masked(b: Builder, low: int, high: int) -> Expression:
    span = min(high - low, _WIDEST)
    value = binary(_variable(b), "and", span)
    return moved(value, 0, span, b.pick((low, high - span)))


@production("known_variable", RANGED, 60, leaf=True)
def known_variable(b: Builder, low: int, high: int) -> Expression | None:
    """The counter of an enclosing loop, moved into the range by adding it to a constant or subtracting it."""
    fitting = [known for known in b.scope.ranges if known[2] - known[1] <= high - low]
    if not fitting or max(-low, high) > 2**62:
        return None
    variable, first, last = b.pick(fitting)
    value = rules.name(variable)
    if max(-first, last) > 2**61:
        return None
    if b.chance(15):
        wide = widened(value, first, last, low, high, first + high)
        return binary(first + high, "-", wide)
    return moved(value, first, last, b.pick((low, high - last + first)))


@production("narrowest", RANGED, 8)
def narrowest(b: Builder, low: int, high: int) -> Expression | None:
    """A value of the narrowest type that holds the range, so that its top bit is often set."""
    types = types_for(low, high)
    return to(types[0], b.ranged(low, high)) if types else None
