"""Programs that use every bit built-in and every operation on vectors at one type, on edges and at random."""

import random

from fuzz.generate.core.numbers import edges
from fuzz.subject import CORPUS_STEPS, Source, Subject
from mica.tree.intrinsics import BIT_OPERATIONS, LANE_COMPARISONS, LANEWISE, REDUCTIONS, Operation
from mica.tree.operators import Sort
from mica.tree.types import FLOAT64, INTEGERS, VECTORS, Vector

OF_EVERY_LANE = [
    VECTORS[lane, lanes] for lane, lanes in zip(INTEGERS, (16, 2, 8, 32, 4, 2, 2, 4), strict=True)
]
OF_EVERY_LANE.append(VECTORS[FLOAT64, 2])


def applied(operation):
    if operation in (Operation.DIV, Operation.MOD):
        return f"a {operation} 7"
    if operation.is_infix:
        return f"a {operation} b"
    return f"{'-' if operation is Operation.NEGATE else operation}({', '.join('abc'[: operation.arity])})"


def expressions(type, chance):
    if not isinstance(type, Vector):
        return [applied(each) for each in BIT_OPERATIONS]
    lane, length = type.element, type.length
    plain = (*BIT_OPERATIONS, *LANEWISE, *LANE_COMPARISONS, *REDUCTIONS)
    found = [applied(each) for each in plain if Sort.of(lane) in each.takes]
    found += [f"{each}(a)" for each in VECTORS.values() if each.length == length]
    for each in VECTORS.values():
        if each.element is lane:
            found.append(
                f"shuffle(a, b, {', '.join(str(chance.randrange(2 * length)) for _ in range(each.length))})"
            )
    lanes = ", ".join(f"b[{chance.randrange(length)}]" for _ in range(length))
    found += ["select(a < b, a, c)", f"lane(a, {length - 1})", f"{type}({lanes})", f"{type}(c[1])"]
    found += [f"load(t, n, {length})", f"select(uint8x{length}(a), b, c)", "a[n]"]
    if lane.is_integer:
        others = (*INTEGERS, *(each for each in VECTORS.values() if each.element.is_integer))
        found += [
            f"reinterpret(reinterpret(a, {each}) +% 1, {type})" for each in others if each.size == type.size
        ]
        divisors = [chance.choice((1, 2, 3, 8, 100, lane.high, lane.low or 5)) for _ in range(length)]
        found += [f"a {each} {type}({', '.join(map(str, divisors))})" for each in ("div", "mod")]
        found += ["a shl 3", "a shr 67", "rotl(a, 5)"]
    return found


def every_operation(type, runs=4):
    """`type` is an integer type or a vector's."""
    chance = random.Random(type.name)
    lane, length = (type.element, type.length) if isinstance(type, Vector) else (type, 1)

    def number():
        if chance.random() < 0.5:
            return chance.choice(edges(lane))
        if lane is FLOAT64:
            return chance.uniform(-1, 1) * 2.0 ** chance.choice((3, 8, 16, 32, 63, 64, 65))
        return chance.randint(lane.low, lane.high) >> chance.choice((0, 0, lane.bits // 2))

    writes = "".join(f"writeln({each});\n" for each in expressions(type, chance))
    text = (
        f"var a, b, c: {type}; n, i: int8; t: array[0..{length}] of {lane};\n"
        f"begin read(n, a, b, c); for i := 0 to {length} do read(t[i]);\n{writes}end."
    )
    inputs = [
        " ".join(map(repr, [run % 2, *(number() for _ in range(4 * length + 1))])) for run in range(runs)
    ]
    return Subject.parse(Source(text, tuple(inputs)), CORPUS_STEPS)
