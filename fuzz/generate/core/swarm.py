"""Swarm testing: each program gets its own features, weights and integer types.

A bug usually needs a few constructs used often, and other constructs can hide it. So programs that each
favour a few constructs find more than programs that all have the average mix.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.features import FEATURES
from fuzz.generate.core.grammar import PRODUCTIONS, Production, Symbol
from fuzz.generate.core.profile import Profile
from mica.tree.types import INTEGERS, Scalar

_USUAL_PERCENT = 70
_PERCENT = {
    "routines": 95,
    "large_arrays": 88,
    "loops": 92,
    "duplicates": 92,
    "arrays": 80,
    "division": 80,
    "floats": 60,
    "records": 60,
    "traps": 54,
    "goto": 40,
    "case": 55,
    "volatile": 35,
    "atomic": 25,
    "recursion": 30,
    "random": 30,
    "pressure": 30,
    "constants": 30,
    "layout": 10,
    "pass_orders": 10,
    "damage": 10,
}
_KINDS_OF_TEST = frozenset({"traps", "layout", "pass_orders", "damage"})
"""These features are not constructs. Only a share of programs has each, even without a swarm."""
_ONLY_IN_KERNELS = frozenset({"vectors", "wide_vectors", "bit_built_ins"})
_USUAL_FACTOR = 2
_FACTORS = (2, 2, 2, 2, 1, 1, 4, 8, 0)
"""A swarm multiplies each production's weight by one of these."""
_BASIC_WEIGHT = 20
"""A production of this weight is never switched off, or the program would be trivial."""


@dataclass(frozen=True, slots=True)
class Table:
    """The productions of one symbol, with the running sums of their weights."""

    productions: list[Production]
    sums: list[int]

    def draw(self, choices: Choices) -> Production:
        return self.productions[bisect_right(self.sums, choices.below(self.sums[-1]))]


@dataclass(slots=True)
class Swarm:
    features: frozenset[str]
    integer_types: list[Scalar]
    profile: Profile
    _tables: dict[Symbol, tuple[Table, Table]] = field(default_factory=dict)

    def table(self, choices: Choices, symbol: Symbol, leaf: bool) -> Table:
        """The symbol's productions, or only its leaves. Their weights are drawn when first needed."""
        if symbol not in self._tables:
            weights = self._draw_weights(choices, symbol)
            leaves = {each: weight for each, weight in weights.items() if each.leaf}
            whole, of_leaves = (Table([*each], [*accumulate(each.values())]) for each in (weights, leaves))
            self._tables[symbol] = whole, of_leaves
        return self._tables[symbol][leaf]

    def _draw_weights(self, choices: Choices, symbol: Symbol) -> dict[Production, int]:
        given, weights = dict(self.profile.weights), {}
        for each in PRODUCTIONS.values():
            # A production that is off by default draws no factor, so adding it changes no seed's program.
            if (
                each.symbol is symbol
                and each.needs <= self.features
                and (each.weight or given.get(each.name))
            ):
                factor = choices.pick(_FACTORS) if self.profile.swarm else _USUAL_FACTOR
                factor = min(max(factor, 1), 4) if each.weight >= _BASIC_WEIGHT else factor
                weights[each] = given.get(each.name, each.weight) * factor
        return weights


def draw_swarm(choices: Choices, profile: Profile, *, of_nests: bool = False) -> Swarm:
    features = frozenset(
        name for name in FEATURES if name not in _ONLY_IN_KERNELS and has_feature(choices, profile, name)
    )
    types = [type for type in INTEGERS if type.name in profile.integer_types]
    if profile.swarm:
        # Wide types count twice, since backends have most to decide there. In nests the narrow ones do,
        # since they give a vector many lanes.
        types += [type for type in types if (type.size <= 4 if of_nests else type.size >= 4)]
        types = list(dict.fromkeys(choices.sample(types, choices.pick((1, 2, 2, 3, 3, 4)))))
    return Swarm(features, types, profile)


def has_feature(choices: Choices, profile: Profile, feature: str) -> bool:
    if feature in profile.never:
        return False
    if feature in profile.always or not (profile.swarm or feature in _KINDS_OF_TEST):
        return True
    return choices.chance(_PERCENT.get(feature, _USUAL_PERCENT))
