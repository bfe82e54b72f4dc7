"""Kernels of control alone: tables of `case` labels, and nests of statements that print the path taken."""

from itertools import pairwise

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from mica.tree.types import Scalar

_SPANS = (3, 4, 6, 8, 12, 20, 31, 32, 33, 63, 64, 64, 65, 127, 128, 255, 256)
"""Compilers choose among tests, bit masks and jump tables by how many values the labels span."""
_CALLS_OF_A_NEST = 12


@production("case_table", Symbol.KERNEL, 4, "case")
def case_table(maker: Maker) -> Kernel | None:
    """A `case` whose arms print, set a result to a constant or to their own label, or do nothing."""
    holes = maker.holes()
    codes = []
    for _ in range(2):
        arms = _labels_of_arms(maker, holes.type)
        style = maker.pick(("writeln({0})", "r := {0}", "r := {1}", "r := {1}", "r := x +% {0}"))
        usual = arms[0][0][0] if maker.chance(50) else maker.between(0, 99)
        lines = []
        for number, ranges in enumerate(arms):
            labels = ", ".join(str(low) if low == high else f"{low}..{high}" for low, high in ranges)
            is_empty = maker.chance(50 if ranges[0][0] == usual else 8)
            lines.append(f"{labels}: {'' if is_empty else style.format(number + 1, ranges[0][0])}")
        selector = "x" if maker.chance(80) else "{x -% C1|x +% N1|x and M1|x xor 1}"
        otherwise = maker.pick(("", "", "", "else r := x", f"else {style.format(0, usual)}"))
        body = ";\n".join(maker.choices.sample(lines, len(lines)))
        codes.append(holes.fill(f"r := {usual}; case {selector} of\n{body}\n{otherwise} end; writeln(r)"))
    return maker.parts(codes, holes)


def _labels_of_arms(maker: Maker, type: Scalar) -> list[list[tuple[int, int]]]:
    """A span of values is cut into ranges, which are dealt out to a few arms."""
    span = maker.pick(_SPANS)
    first = maker.pick((0, 0, 0, 1, -span // 2, type.low, type.high, (1 << 31) - 2))
    first = max(type.low, min(first, type.high - span + 1))
    inner = range(1, span if maker.chance(60) else min(span, 8))
    cuts = [0, *sorted(maker.choices.sample(inner, maker.between(1, 5))), span]
    ranges = [(first + start, first + stop - 1) for start, stop in pairwise(cuts)]
    if maker.chance(50):
        ranges = [(low, low) for low, _ in ranges[:-1]] + [(ranges[-1][1],) * 2]
    count = maker.pick((1, 2, 2, 3, len(ranges), len(ranges)))
    return [ranges[arm::count] for arm in range(min(count, len(ranges)))]


@production("nested_statements", Symbol.KERNEL, 4)
def nested_statements(maker: Maker) -> Kernel | None:
    """Any statement in any other, empty ones and jumps that nothing guards included."""
    holes = maker.holes()
    printed = 0

    def condition() -> str:
        simple = ("odd(x)", "x < y", "y > 1", "r < 2", "odd(r)", "r > 2", "r > 2", "{true|false}")
        return maker.pick(simple) if maker.chance(85) else f"(x > 1) {{and|or}} ({maker.pick(simple)})"

    def block(depth: int, counters: str, in_loop: bool) -> str:
        parts = [statement(depth, counters, in_loop) for _ in range(maker.pick((0, 1, 1, 2, 2, 3)))]
        if maker.chance(22):
            parts.append("{break|break|continue|exit}" if in_loop else "{exit||}")
        return "; ".join(parts)

    def statement(depth: int, counters: str, in_loop: bool) -> str:
        nonlocal printed
        kind = maker.choices.below(10 if depth else 5)
        if kind < 3:
            printed += 1
            return f"writeln({printed if maker.chance(70) else 'r'})"
        if kind < 5:
            return f"if {condition()} then {'{break|continue|continue|exit}' if in_loop else 'exit'}"
        if kind < 8 or not counters:
            otherwise = f" else begin {block(depth - 1, counters, in_loop)} end" * maker.chance(50)
            return f"if {condition()} then begin {block(depth - 1, counters, in_loop)} end{otherwise}"
        return loop(depth, counters)

    def loop(depth: int, counters: str) -> str:
        body = "r := r +% 1; " + block(depth - 1, counters[1:], True)
        forms = (
            f"while {{r < 4|r < 4|true|{condition()}}} do begin {body} end",
            f"repeat {body} until {{r > 3|r > 3|false|{condition()}}}",
            f"for {counters[0]} := {{1 to 3|2 downto 0|1 to (y and 3)}} do begin {body} end",
        )
        return maker.pick(forms)

    code = ";\n".join([loop(3, "ij"), "writeln(r)", *([loop(2, "i")] * maker.chance(50)), "writeln(r)"])
    return maker.kernel(code, holes, most_calls=_CALLS_OF_A_NEST)
