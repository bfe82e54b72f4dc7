"""Random expressions on vectors, as text. Each kernel uses few kinds of operation, so that they meet."""

from collections.abc import Callable

from fuzz.generate.core import lanes
from fuzz.generate.core.features import NARROW_VECTOR_BYTES
from fuzz.generate.core.lanes import written
from fuzz.generate.core.numbers import Numbers
from fuzz.generate.kernels.maker import Maker
from mica.tree.intrinsics import BIT_OPERATIONS, COUNTED, LANE_COMPARISONS, REDUCTIONS, Operation
from mica.tree.nodes import Number
from mica.tree.types import FLOAT64, VECTORS, Scalar, Vector, with_sign

_SIZE_WEIGHTS = {2: 1, 4: 3, 8: 6, 16: 24, 32: 18, 64: 10}
"""How often a vector has each size in bytes."""
_LANE_WEIGHTS = {1: 3, 2: 3, 4: 3, 8: 2}
_ARITHMETIC = ("+%", "-%", "*%")
_COMMON_BITS = (Operation.MIN, Operation.MAX) * 2 + (Operation.ADDSAT, Operation.SUBSAT, Operation.MULHI)


def most_bytes(maker: Maker) -> int:
    return max(_SIZE_WEIGHTS) if maker.allows("wide_vectors") else NARROW_VECTOR_BYTES


def vector_types(maker: Maker) -> list[Vector]:
    """The types that the profile allows, each listed as often as it should be drawn."""
    names = (*maker.profile.integer_types, *([FLOAT64.name] * maker.allows("floats")))
    most = most_bytes(maker)
    allowed = (each for each in VECTORS.values() if each.element.name in names and each.size <= most)
    return [
        each for each in allowed for _ in range(_SIZE_WEIGHTS[each.size] * _LANE_WEIGHTS[each.element.size])
    ]


class VectorExpressions:
    def __init__(self, maker: Maker, types: list[Vector], leaves: dict[str, Vector], scalar: str) -> None:
        """`types` are those that its parts may have. `scalar` is an integer that they may use."""
        self.leaves, self._scalar = leaves, scalar
        self._maker, self._types, self._numbers = maker, types, Numbers(maker.choices)
        self._parts: dict[Vector, list[str]] = {}
        kinds: list[Callable[[Vector, int], str | None]] = [
            *[self._shuffle] * 5,
            *[self._reinterpretation, self._conversion] * 3,
            *[self._arithmetic, self._bitwise, self._selection, self._bit_built_in] * 2,
            *[self._shift] * 2 * maker.allows("shifts"),
            *[self._division] * maker.allows("division"),
            *(self._mask, self._unary, self._of_lanes, self._splat),
        ]
        self._kinds = maker.choices.sample(kinds, maker.between(3, 8))
        self._bits = maker.choices.sample((*BIT_OPERATIONS, *_COMMON_BITS), 2)

    def value(self, type: Vector, depth: int) -> str:
        maker, parts = self._maker, self._parts.setdefault(type, [])
        if parts and maker.chance(15):
            return maker.pick(parts)
        for _ in range(4 if depth > 0 else 0):
            if made := maker.pick(self._kinds)(type, depth - 1):
                parts.append(made)
                return made
        return self._leaf(type)

    def scalar(self, lane: Scalar, depth: int) -> str:
        """A value of this type that comes out of a vector, or now and then from outside."""
        maker = self._maker
        source = self._type(lambda each: each.element is lane) or maker.pick(self._types)
        if maker.chance(20) or (source.element is FLOAT64 and lane is not FLOAT64):
            return f"{lane}({self._scalar})"
        vector = self.value(source, depth)
        if source.element.is_integer and maker.chance(40):
            value = f"{maker.pick(REDUCTIONS)}({vector})"
        elif source.element.is_integer and source.size <= 8 and maker.chance(50):
            return f"{lane}(reinterpret({vector}, uint{8 * source.size}))"
        elif vector.isalpha() and maker.chance(25):
            value = f"{vector}[{self._scalar} and {source.high}]"
        else:
            value = f"lane({vector}, {maker.pick((0, source.high, maker.choices.below(source.length)))})"
        return value if source.element is lane else f"{lane}({value})"

    def comparison(self, type: Vector, depth: int) -> str:
        """A mask from two vectors of this type."""
        left = self.value(type, depth)
        right = f"{type}(0)" if self._maker.chance(25) else self._operand(type, depth)
        return f"({left} {self._maker.pick(LANE_COMPARISONS)} {right})"

    def constant(self, type: Vector) -> str:
        return written(type, lanes.any_constant(self._maker.choices, self._numbers, type))

    def _type(self, suits: Callable[[Vector], bool]) -> Vector | None:
        """A type that suits, by preference that of a leaf."""
        maker = self._maker
        own = [each for each in self.leaves.values() if suits(each)]
        others = own if own and maker.chance(60) else [each for each in self._types if suits(each)]
        return maker.pick(others) if others else None

    def _operand(self, type: Vector, depth: int) -> str:
        """A second operand. It is often a constant, and seldom as deep as the first."""
        maker = self._maker
        return self.constant(type) if maker.chance(40) else self.value(type, maker.between(0, depth))

    def _drawn(self, type: Vector, draw: Callable[[], Number]) -> str:
        return written(type, lanes.constant(self._maker.choices, type, draw))

    def _leaf(self, type: Vector) -> str:
        maker = self._maker
        own = [name for name, each in self.leaves.items() if each is type]
        name = maker.pick(own if own and maker.chance(90) else [*self.leaves])
        source = self.leaves[name]
        if source is type:
            return name
        if source.size == type.size and FLOAT64 not in (source.element, type.element) and maker.chance(80):
            return f"reinterpret({name}, {type})"
        if source.element.size * type.length > most_bytes(maker):
            name, source = (
                f"{VECTORS[type.element, source.length]}({name})",
                VECTORS[type.element, source.length],
            )
        if source.length != type.length:
            name = self._shuffled(name, name, source, type.length)
        return name if source.element is type.element else f"{type}({name})"

    def _shuffled(self, first: str, second: str, source: Vector, length: int) -> str:
        mask = lanes.shuffle_mask(self._maker.choices, source, length)
        return f"shuffle({first}, {second}, {', '.join(map(str, mask))})"

    # Each method below makes one kind of operation, or returns None if the type has none of that kind.

    def _shuffle(self, type: Vector, depth: int) -> str:
        maker = self._maker
        source = (maker.chance(35) and self._type(lambda each: each.element is type.element)) or type
        first = self.value(source, depth)
        second = f"{source}(0)" if maker.chance(20) else self.constant(source) if maker.chance(12) else None
        return self._shuffled(
            first, second or self.value(source, maker.between(0, depth)), source, type.length
        )

    def _reinterpretation(self, type: Vector, depth: int) -> str | None:
        source = self._type(
            lambda each: each.size == type.size and each.element not in (type.element, FLOAT64)
        )
        if source is None or type.element is FLOAT64:
            return None
        return f"reinterpret({self.value(source, depth)}, {type})"

    def _conversion(self, type: Vector, depth: int) -> str | None:
        source = self._type(lambda each: each.length == type.length and each is not type)
        if source is None:
            return None
        value, old, new = self.value(source, depth), source.element, type.element
        if old.is_integer and old.size > new.size and self._maker.chance(30):
            # Backends have instructions that narrow with saturation.
            low, high = max(old.low, new.low), new.high - self._maker.chance(10)
            value = (
                f"max(min({value}, {high}), {low})"
                if self._maker.chance(50)
                else f"min(max({value}, {low}), {high})"
            )
        return f"{type}({value})"

    def _arithmetic(self, type: Vector, depth: int) -> str:
        operator = self._maker.pick("+-*/" if type.element is FLOAT64 else _ARITHMETIC)
        operands = [self.value(type, depth), self._operand(type, depth)]
        return f"({f' {operator} '.join(operands[:: -1 if self._maker.chance(20) else 1])})"

    def _bitwise(self, type: Vector, depth: int) -> str | None:
        if type.element is FLOAT64:
            return None
        operator = self._maker.pick(("and", "and", "or", "xor", "and not"))
        return f"({self.value(type, depth)} {operator} {self._operand(type, depth)})"

    def _count(self, type: Vector, depth: int) -> str:
        maker = self._maker
        if maker.chance(65):
            return self._drawn(type, lambda: self._numbers.count(type.element))
        return self._splat(type, 0) if maker.chance(40) else self.value(type, maker.between(0, depth))

    def _shift(self, type: Vector, depth: int) -> str | None:
        if type.element is FLOAT64:
            return None
        maker, other = self._maker, VECTORS[with_sign(type.element, not type.element.signed), type.length]
        if maker.chance(25) and other in self._types:
            return f"{type}({self.value(other, depth)} shr {self._count(other, depth)})"
        return f"({self.value(type, depth)} {maker.pick(('shl', 'shr'))} {self._count(type, depth)})"

    def _division(self, type: Vector, depth: int) -> str | None:
        if type.element is FLOAT64:
            return None
        maker = self._maker
        divisors = self._drawn(type, lambda: lanes.divisor(maker.choices, self._numbers, type.element))
        operator = maker.pick(("div", "mod"))
        value = f"({self.value(type, depth)} {operator} {divisors})"
        # A test for divisibility is compiled without the division.
        tested = f"{type}({value} {maker.pick(('=', '<>'))} {maker.pick((0, 0, 0, 1))})"
        return tested if operator == "mod" and maker.chance(30) else value

    def _bit_built_in(self, type: Vector, depth: int) -> str | None:
        if type.element is FLOAT64 or not self._maker.allows("bit_built_ins"):
            return None
        operation = self._maker.pick(self._bits)
        others = [self._operand(type, depth) for _ in range(operation.arity - 1 - (operation in COUNTED))]
        counts = [self._count(type, depth)] if operation in COUNTED else []
        return f"{operation}({', '.join([self.value(type, depth), *others, *counts])})"

    def _unary(self, type: Vector, depth: int) -> str:
        function = self._maker.pick(("-", "abs", "sqrt" if type.element is FLOAT64 else "not "))
        return f"({function}({self.value(type, depth)}))"

    def _compared_type(self, type: Vector) -> Vector:
        return (self._maker.chance(35) and self._type(lambda each: each.length == type.length)) or type

    def _mask(self, type: Vector, depth: int) -> str:
        compared = self._compared_type(type)
        mask = self.comparison(compared, depth)
        return mask if compared.mask is type else f"{type}{mask}"

    def _selection(self, type: Vector, depth: int) -> str:
        maker, compared = self._maker, self._compared_type(type)
        arms = [self.value(type, depth), self._operand(type, depth)]
        if maker.chance(30):
            # The arms are what was compared, as in a minimum, an absolute value or a clamp.
            mask = f"{arms[0]} {maker.pick(LANE_COMPARISONS)} {arms[1]}"
            minus = "-" if type.element is FLOAT64 else "-%"
            arms[0] = maker.pick((arms[0], arms[0], f"({arms[0]} {minus} {arms[1]})", f"(-{arms[0]})"))
            arms[1] = maker.pick((arms[1], arms[1], f"{type}(0)"))
        elif maker.chance(15):
            mask = self._drawn(compared.mask, lambda: maker.pick((0, -1)))
        else:
            mask = self.comparison(compared, maker.between(0, depth))
            if maker.chance(20):
                mask += f" {maker.pick(('and', 'or', 'xor'))} {self.comparison(compared, 0)}"
        return f"select({mask}, {', '.join(maker.choices.sample(arms, 2))})"

    def _splat(self, type: Vector, depth: int) -> str:
        return f"{type}({self.scalar(type.element, depth)})"

    def _of_lanes(self, type: Vector, depth: int) -> str | None:
        """Puts a vector together from scalar operations, which a compiler turns back into one on vectors."""
        maker, lane = self._maker, type.element
        name, source = maker.pick([*self.leaves.items()])
        if type.length > 16 or (source.element is FLOAT64 and lane is not FLOAT64):
            return None
        names = name, maker.pick([each for each, its in self.leaves.items() if its is source])

        def picked(offset: int, mask: list[int]) -> list[str]:
            places = (divmod((each + offset) % (2 * source.length), source.length) for each in mask)
            values = (f"lane({names[which]}, {at})" for which, at in places)
            return [each if source.element is lane else f"{lane}({each})" for each in values]

        mask = lanes.shuffle_mask(maker.choices, source, type.length)
        values = picked(0, mask)
        if maker.chance(60):
            operators = maker.choices.sample(
                "+-*" if lane is FLOAT64 else (*_ARITHMETIC, "xor"), maker.between(1, 2)
            )
            pairs = enumerate(zip(values, picked(maker.pick((1, source.length)), mask), strict=True))
            values = [f"{a} {operators[at % len(operators)]} {b}" for at, (a, b) in pairs]
        while maker.chance(40):
            other = self.scalar(lane, 0) if maker.chance(50) else maker.pick((0, self._numbers.any(lane)))
            values[maker.choices.below(type.length)] = str(other)
        return written(type, values)
