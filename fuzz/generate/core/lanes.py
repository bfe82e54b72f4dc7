"""Draws the shuffle masks and the vector constants that backends match, and near misses of them."""

from collections.abc import Callable, Sequence

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import Numbers, any_magnitude
from mica.reference.arithmetic import wrap
from mica.tree.nodes import Number
from mica.tree.types import FLOAT64, Scalar, Vector

_NEAR_MISS_PERCENT = 30
_REGISTER_BITS = 128
"""Most of x86's shuffles work inside blocks of this size, also in its wider registers."""
_DIVISORS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 16, 19, 64, 100, 127)


def shuffle_mask(choices: Choices, source: Vector, lanes: int) -> list[int]:
    """The numbers of this many lanes out of two vectors of the source type."""
    length = source.length
    # A mask may move groups of neighbours, which a backend then takes for fewer and wider lanes.
    group = choices.pick([each for each in (1, 1, 1, 1, 2, 2, 4, 8) if 2 * each <= min(length, lanes)])
    block = max(2, _REGISTER_BITS // source.element.bits // group)
    pattern = _pattern(choices, length // group, min(block, length // group))
    mask = [(pattern(at // group) * group + at % group) % (2 * length) for at in range(lanes)]
    if choices.chance(20):
        mask = [(each + length) % (2 * length) for each in mask]
    elif choices.chance(15):
        mask = [each % length for each in mask]
    while choices.chance(_NEAR_MISS_PERCENT):
        at = choices.below(lanes)
        near = (mask[at] + length, mask[at] + 1, mask[at] - 1, mask[at - 1], mask[at] + block * group)
        mask[at] = choices.pick((*near, choices.below(2 * length))) % (2 * length)
    return mask


def _pattern(choices: Choices, length: int, block: int) -> Callable[[int], int]:
    """Gives the lane that goes to each position. The second operand's lanes start at `length`."""
    start, bit, side = choices.below(length), choices.below(2), choices.below(2)
    span = min(length, choices.pick((2, 4, 8, block, block, length)))
    stride = choices.pick((2, 2, 2, 3, 4, 4, 8))
    drawn = [choices.below(2 * length) for _ in range(2 * length if choices.chance(50) else span)]

    def anywhere(at: int) -> int:
        return drawn[at % len(drawn)]

    def inside(at: int, place: int) -> int:
        """This place in the position's own span, where the second operand's span follows the first's."""
        return at % length - at % span + place % span + place // span % 2 * length

    patterns: dict[str, Callable[[int], int]] = {
        "splat": lambda at: start * bit,
        "splat in each span": lambda at: inside(at, start % span),
        "join, or take a part": lambda at: at + start // span * span * bit,
        "slide across both": lambda at: at + start,
        "slide in each span": lambda at: inside(at, at % span + start % span),
        "rotate in each span": lambda at: inside(at, (at + start) % span),
        "reverse each span": lambda at: at ^ span - 1,
        "interleave": lambda at: at // 2 + at % 2 * length + bit * length // 2,
        "interleave in each span": lambda at: inside(at, at % span // 2 + at % 2 * span + bit * span // 2),
        "transpose": lambda at: at - at % 2 + bit + at % 2 * length,
        "every few lanes": lambda at: at * stride + start % stride * bit,
        "pack in each span": lambda at: inside(at, at % span * 2 + bit),
        "spread out": lambda at: at // stride + start * bit if at % stride == side * (stride - 1) else length,
        "repeat each lane": lambda at: at // stride + bit * length // 2,
        "blend": lambda at: at % length + anywhere(at) % 2 * length,
        "insert one lane": lambda at: drawn[0] * bit % length + length if at == start * side else at,
        "insert a span": lambda at: length + at % span if at // span == start // span else at,
        "permute each span": lambda at: inside(at, anywhere(at)),
        "half from each operand": lambda at: inside(at, anywhere(at) % span + 2 * (at % span) // span * span),
        "permute": anywhere,
    }
    return choices.pick([*patterns.values()])


def constant(choices: Choices, type: Vector, draw: Callable[[], Number]) -> list[Number]:
    """Lanes from `draw`: all equal, in a repeating pattern, or all different. One may break the rule."""
    period = min(type.length, choices.pick((1, 1, 1, 2, 2, 4, type.length, type.length)))
    drawn = [draw() for _ in range(period)]
    if period > 2 and choices.chance(40):
        drawn = [choices.pick(drawn[:2]) for _ in drawn]
    in_runs = choices.chance(20)
    lanes = [drawn[at * period // type.length if in_runs else at % period] for at in range(type.length)]
    if choices.chance(_NEAR_MISS_PERCENT // 2):
        lanes[choices.pick((0, -1, choices.below(type.length)))] = draw()
    return lanes


def any_constant(choices: Choices, numbers: Numbers, type: Vector) -> list[Number]:
    lane = type.element
    if lane is FLOAT64 or choices.chance(50):
        return constant(choices, type, lambda: numbers.any(lane))
    if choices.chance(10):
        start = choices.pick((0, 0, 1, lane.high - type.high))
        return [wrap(start + at, lane) for at in range(type.length)]
    draws: list[Callable[[], int]] = [
        lambda: choices.pick((0, -1)),
        lambda: sum(255 * choices.below(2) << at for at in range(0, lane.bits, 8)),
        lambda: numbers.power(lane),
        lambda: numbers.mask(lane),
    ]
    draw = choices.pick(draws)
    return constant(choices, type, lambda: wrap(draw(), lane))


def divisor(choices: Choices, numbers: Numbers, lane: Scalar) -> int:
    """A divisor that a vector may have: any but 0 and -1."""
    if choices.chance(55):
        value = choices.pick(_DIVISORS) * (-1 if lane.signed and choices.chance(25) else 1)
    else:
        value = int(choices.pick((numbers.power(lane), numbers.any(lane), any_magnitude(choices, lane))))
    return value if value not in (0, -1) else lane.low or lane.high


def written(type: Vector, lanes: Sequence[object]) -> str:
    """The vector as Mica text."""
    texts = list(map(str, lanes))
    return f"{type}({', '.join(texts if len(set(texts)) > 1 else texts[:1])})"
