"""Subscripts that are sums of terms with known ranges, so that an access can be fitted into its array."""

from __future__ import annotations

from dataclasses import dataclass, replace

from fuzz.edit.build import binary, plus, scalar_type, to
from fuzz.edit.copying import copy
from mica.semantics import rules
from mica.tree.nodes import Expression
from mica.tree.types import INT32, INT64, Scalar


@dataclass(frozen=True, slots=True)
class Bounded:
    """An integer expression that stays between two numbers on every input. Each use takes a copy."""

    model: Expression
    low: int
    high: int

    @property
    def value(self) -> Expression:
        return copy(self.model)


@dataclass(frozen=True, slots=True)
class Subscript:
    terms: tuple[tuple[int, Bounded], ...] = ()
    """The terms of the sum, each after its factor."""
    offset: int = 0
    extra: int = 0
    """Room after its highest value, for the neighbours of a stencil or the further lanes of a group."""

    @property
    def low(self) -> int:
        return self.offset + sum(min(factor * term.low, factor * term.high) for factor, term in self.terms)

    @property
    def span(self) -> int:
        """How many elements an array must have for this subscript to fit."""
        return 1 + self.extra + sum(abs(factor) * (term.high - term.low) for factor, term in self.terms)

    def shifted(self, amount: int) -> Subscript:
        return replace(self, offset=self.offset + amount)

    def within(self, length: int) -> Subscript:
        """Shifts the subscript as little as is needed to keep it inside an array of this length."""
        return self.shifted(min(max(self.low, 0), length - self.span) - self.low)

    def build(self) -> Expression:
        """Writes the sum in checked arithmetic. It has the first term's type, unless that would overflow."""
        if not self.terms:
            return rules.integer(self.offset)
        own = scalar_type(self.terms[0][1].model)
        type = next(each for each in (own, INT32, INT64) if each is INT64 or self._fits(each))
        total: Expression | None = None
        for factor, term in self._in_order():
            if term is None:
                total = rules.integer(factor) if total is None else plus(total, factor)
                continue
            value = to(type, term.value)
            product = value if abs(factor) == 1 else binary(value, "*", abs(factor))
            total = product if total is None else binary(total, "+" if factor > 0 else "-", product)
        assert total is not None
        return total

    def _in_order(self) -> list[tuple[int, Bounded | None]]:
        """What is added comes before what is taken away. The offset is a factor without a term."""
        added, taken = ([each for each in self.terms if (each[0] > 0) is sign] for sign in (True, False))
        return [*added, (self.offset, None), *taken]

    def _fits(self, type: Scalar) -> bool:
        low = high = 0
        for factor, term in self._in_order():
            ends = (term.low, term.high) if term else (1, 1)
            low, high = low + min(factor * end for end in ends), high + max(factor * end for end in ends)
            numbers = (low, high, abs(factor), *(abs(factor) * end for end in ends))
            if not type.low <= min(numbers) <= max(numbers) <= type.high:
                return False
        return True
