"""Signed affine expressions whose constants are fitted to the values that their variables really take.

Each part comes close to an end of its type in some state, and overflows in none. An optimizer that regroups
such an expression, moves it out of its guard or runs it for one more round brings in an overflow.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.edit.build import binary, plus, scalar_type, to, unary
from fuzz.generate.core.choices import Choices
from mica.reference.arithmetic import EXACT
from mica.semantics import rules
from mica.tree.nodes import COMPARISONS, Expression, Operator, Variable
from mica.tree.types import INT32, INT64, Scalar

State = dict[Variable, int]


@dataclass(frozen=True, slots=True)
class Term:
    node: Expression
    values: Sequence[int]
    """The node's value in each state."""

    @property
    def type(self) -> Scalar:
        return scalar_type(self.node)

    @property
    def fits(self) -> bool:
        return self.type.low <= min(self.values) and max(self.values) <= self.type.high


class Terms:
    """Builds expressions for one point of a procedure, from the states in which its runs get there."""

    def __init__(self, choices: Choices, states: Sequence[State], features: frozenset[str]) -> None:
        self._choices, self.states, self._features = choices, states, features
        variables = [*states[0]]
        varying = [each for each in variables if any(state[each] != states[0][each] for state in states)]
        self._variables = [*varying * 4, *(each for each in variables if states[0][each])] or variables

    def of(self, variable: Variable) -> Term:
        return Term(rules.name(variable), [state[variable] for state in self.states])

    def variable(self, type: Scalar) -> Term:
        """Picks a variable of the type, or converts one of another type if its values fit."""
        for _ in range(4):
            term = self.of(self._choices.pick(self._variables))
            if (converted := Term(to(type, term.node), term.values)).fits:
                return converted
        return Term(to(type, 1), [1] * len(self.states))

    def affine(self, type: Scalar, depth: int = 2) -> Term:
        choices = self._choices
        if depth == 0:
            return self.variable(type)
        term = self.affine(type, depth - 1 if choices.chance(75) else 0)
        match choices.below(10):
            case 0 | 1 | 2:
                scaled = self.scaled(term)
                return self.shifted(scaled) if choices.chance(50) else scaled
            case 3 | 4:
                return self.shifted(term)
            case 5 | 6 | 7:
                return self._combined(term, self.affine(type, depth - 1))
            case 8:
                return self._reduced(term)
        function, exact = choices.pick((("-", int.__neg__), ("-", int.__neg__), ("abs", int.__abs__)))
        signed = Term(unary(function, term.node), [*map(exact, term.values)])
        return signed if signed.fits else term

    def slack(self) -> int:
        return self._choices.pick((0, 0, 0, 1, 1, 2, self._choices.below(100)))

    def scaled(self, term: Term) -> Term:
        """Multiplies, mostly by the largest factor that fits. A large term is first moved towards zero."""
        choices, high = self._choices, term.type.high
        if max(map(abs, term.values)) > high // 2:
            term = self._moved(term, -choices.pick((min(term.values), max(term.values))))
        most = high // max(*map(abs, term.values), 1)
        if most < 2:
            return term
        factor = choices.pick(
            (most, most, 1 << most.bit_length() - 1, choices.between(2, most), min(most, 3))
        )
        factor *= choices.pick((1, 1, -1))
        return Term(binary(term.node, "*", factor), [each * factor for each in term.values])

    def shifted(self, term: Term) -> Term:
        """Adds a constant that puts its highest value at the top of the type, or its lowest at the bottom."""
        choices, type = self._choices, term.type
        if choices.chance(20):
            start = choices.pick((type.high + min(term.values), type.low + max(term.values)))
            start = min(max(start, type.low), type.high)
            mirrored = Term(binary(start, "-", term.node), [start - each for each in term.values])
            return mirrored if mirrored.fits else term
        up, down = type.high - max(term.values) - self.slack(), type.low - min(term.values) + self.slack()
        return self._moved(term, choices.pick((up, down)))

    def _moved(self, term: Term, amount: int) -> Term:
        amount = min(max(amount, -term.type.high), term.type.high)
        moved = Term(plus(term.node, amount), [each + amount for each in term.values])
        return moved if moved.fits else term

    def _combined(self, left: Term, right: Term) -> Term:
        for sign in self._choices.sample("++--*", 5):
            values = [*map(EXACT[Operator(sign)], left.values, right.values)]
            if (term := Term(binary(left.node, sign, right.node), values)).fits:
                return term
        return left

    def _reduced(self, term: Term) -> Term:
        """A quotient, a remainder or a shift, each of which tells an optimizer a range."""
        choices, type = self._choices, term.type
        signs = ["div", "div", "mod"] * ("division" in self._features) + ["shr"] * (
            "shifts" in self._features
        )
        if not signs:
            return term
        sign = choices.pick(signs)
        size = min(abs(choices.pick(term.values)), type.high)
        right = choices.pick((2, 3, 4, 7, -2, -3, max(size, 2), choices.between(2, type.high)))
        right = choices.between(1, type.bits - 1) if sign == "shr" else right
        return Term(
            binary(term.node, sign, right), [EXACT[Operator(sign)](each, right) for each in term.values]
        )

    def condition(self, type: Scalar) -> Expression:
        """Compares a term with a value that it takes or with a neighbour, so that an error of one shows."""
        choices = self._choices
        left, test = self.affine(type, choices.pick((0, 1, 1, 2))), choices.pick((*COMPARISONS, "<", ">"))
        if choices.chance(30):
            right = self.affine(type, choices.between(0, 1))
            at = choices.below(len(self.states))
            return binary(left.node, test, self._moved(right, left.values[at] - right.values[at]).node)
        point = choices.pick(left.values) + choices.pick((0, 0, 1, -1))
        return binary(left.node, test, min(max(point, type.low), type.high))


def signed_type(choices: Choices, among: Sequence[Scalar]) -> Scalar:
    """Mostly picks 32 or 64 bits, since C computes narrower types in `int`, far from overflow."""
    return choices.pick((INT32, INT32, INT32, INT32, INT64, INT64, *(each for each in among if each.signed)))
