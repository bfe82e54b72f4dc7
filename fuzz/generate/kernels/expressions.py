"""Kernels of expressions: all those of two operators in turn, and samples of larger ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from math import gcd

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.operands import with_sign
from fuzz.generate.kernels.kernel import FLOAT_OPERATORS, INTEGER_OPERATORS, WRAPPING_OPERATORS, Holes, Kernel
from fuzz.generate.kernels.maker import Maker
from mica.tree.nodes import COMPARISONS
from mica.tree.types import FLOAT64, INTEGERS, Scalar

_OUTER_PER_KERNEL = 4
_SHIFTS = ("shl", "shr")
_INTEGER_UNARY = ("-@", "not @", "abs(@)", "sqr(@)")
_FLOAT_UNARY = ("-@", "abs(@)", "sqr(@)", "sqrt(@)")
_CONVERSIONS = ("Narrow(@)", "Wide(@)", "Opposite(@)", "@ as U", "float64(@)")
_NARROWER, _WIDER, _OTHER_SIGN = "narrower", "wider", "other sign"


@dataclass(frozen=True, slots=True)
class _Group:
    """Expressions that share their inner operation, which `@` stands for in the outer ones."""

    inner: str
    outers: list[str]
    first_shape: int
    is_float: bool
    source: str
    """How the type of `u` is related to that of the result, if the inner operation converts it."""


def _operations(operators: tuple[str, ...], left: str, others: tuple[str, ...]) -> Iterator[str]:
    """Each operator with `left` on either side of each other operand."""
    for operator in operators:
        for other in others:
            yield f"{left} {operator} {other.replace('C', 'K') if operator in _SHIFTS else other}"
            if (left, other) != ("x", "y"):
                yield f"{f'T({other})' if operator in _SHIFTS and 'C' in other else other} {operator} {left}"


@cache
def _groups() -> list[_Group]:
    """The whole space. Its operands are two variables and constants, and each shape takes any type."""
    groups: list[_Group] = []
    for is_float in False, True:
        operators, unary = (
            (FLOAT_OPERATORS, _FLOAT_UNARY) if is_float else (INTEGER_OPERATORS, _INTEGER_UNARY)
        )
        inners = [(each, "") for each in _operations(operators, "x", ("y", "C1"))]
        inners += [(each.replace("@", "x"), "") for each in unary]
        outers = [*_operations((*operators, *COMPARISONS), "@", ("x", "y", "C2")), *unary]
        if is_float:
            inners.append(("float64(u)", ""))
            outers += "trunc(@)", "round(@)"
        else:
            inners += [(f"T(ord(x {each} {other}))", "") for each in COMPARISONS for other in ("y", "C1")]
            inners += [("T(u)", _NARROWER), ("T(u)", _WIDER), ("T(u)", _OTHER_SIGN), ("u as T", "")]
            outers += *_CONVERSIONS, "odd(@)"
        stride = -(-len(outers) // _OUTER_PER_KERNEL)
        for inner, source in inners:
            for start in range(stride):
                first = groups[-1].first_shape + len(groups[-1].outers) if groups else 0
                groups.append(_Group(inner, outers[start::stride], first, is_float, source))
    return groups


def shape_count() -> int:
    """How many expressions of two operators there are."""
    return _groups()[-1].first_shape + len(_groups()[-1].outers)


def scattered(number: int, total: int) -> int:
    """Visits each of `range(total)` once in `total` consecutive numbers, with neighbours far apart."""
    stride = next(each for each in count(total * 618 // 1000) if gcd(each, total) == 1)
    return number * stride % total


@production("two_operators", Symbol.KERNEL, 24)
def two_operators(maker: Maker) -> list[Kernel | None]:
    """The next few expressions of the walk. They mostly share a kernel, and so their inputs."""
    group = _groups()[scattered(maker.number, len(_groups()))]
    holes = _holes_for(maker, group)
    inner = f"({holes.fill(group.inner)})"
    numbered = sorted(enumerate(group.outers, group.first_shape), key=lambda entry: _trap_rank(entry[1]))
    statements = {
        shape: _observed(maker, holes.fill(outer.replace("C2", f"C{2 + at}")).replace("@", inner), outer)
        for at, (shape, outer) in enumerate(numbered)
    }
    # A backend fuses two operations only if nothing else uses the inner one.
    if maker.chance(85) and (together := maker.kernel(";\n".join(statements.values()), holes)):
        together.shapes = tuple(statements)
        return [together]
    kernels = [maker.kernel(statement, holes) for statement in statements.values()]
    for shape, kernel in zip(statements, kernels, strict=True):
        if kernel:
            kernel.shapes = (shape,)
    return kernels


def _holes_for(maker: Maker, group: _Group) -> Holes:
    if group.is_float:
        return maker.holes([FLOAT64])

    def sources(type: Scalar) -> list[Scalar]:
        if group.source == _OTHER_SIGN:
            return [with_sign(type, not type.signed)]
        narrower = group.source == _NARROWER
        return [each for each in INTEGERS if (each.size < type.size if narrower else each.size > type.size)]

    holes = maker.holes([type for type in INTEGERS if not group.source or sources(type)])
    if group.source:
        holes.values["U"] = maker.pick(sources(holes.type)).name
    return holes


def _trap_rank(outer: str) -> int:
    """Expressions that trap more often go later, where they hide less."""
    words = outer.split()
    if len(words) == 3 and words[1] in (*WRAPPING_OPERATORS, *COMPARISONS):
        return 0
    return 2 if len(words) == 3 and words[1] in _SHIFTS and "K" not in words[2] else 1


def _observed(maker: Maker, expression: str, outer: str) -> str:
    """A comparison is compiled in one way as a value and in another as a condition."""
    if any(f" {each} " in outer for each in COMPARISONS) and maker.chance(40):
        return f"if {expression} then writeln(1) else writeln(0)"
    return f"writeln({expression})"


class Expressions:
    """Random expressions for one kernel. They use few operators, and often repeat their parts."""

    def __init__(self, maker: Maker, holes: Holes, leaves: list[str]) -> None:
        self.leaves = leaves
        self._maker, self._holes = maker, holes
        self._is_float = holes.type is FLOAT64
        barred = [] if maker.allows("division") else ["div", "mod"]
        barred += [] if maker.allows("shifts") else _SHIFTS
        every = FLOAT_OPERATORS if self._is_float else [op for op in INTEGER_OPERATORS if op not in barred]
        self._operators = maker.choices.sample(every, maker.between(2, 4))
        self._parts: list[str] = []
        self._tests: list[tuple[str, str]] = []

    def constant(self) -> str:
        return self._holes.fill(self._maker.pick(("C1", "C1", "C2", "C3")))

    def value(self, depth: int) -> str:
        """Of the kernel's type, and never a bare literal."""
        maker, fill = self._maker, self._holes.fill
        if self._parts and maker.chance(25 if depth else 15):
            return maker.pick(self._parts)
        if depth == 0:
            return maker.pick(self.leaves)
        first = self.value(depth - 1)
        if maker.chance(14):
            forms = _FLOAT_UNARY if self._is_float else (*_INTEGER_UNARY[:3], "T(Narrow(@))", "T(U(@))")
            built = fill(maker.pick(forms)).replace("@", first)
        else:
            operator = maker.pick(self._operators)
            if operator in _SHIFTS:
                second = fill("{K1|K2}") if maker.chance(70) else f"({self.value(0)} and {fill('{3|7|M1}')})"
            else:
                second = self.constant() if maker.chance(45) else self.value(maker.choices.below(depth))
                first, second = (second, first) if maker.chance(20) else (first, second)
            built = f"{first} {operator} {second}"
        self._parts.append(f"({built})")
        return self._parts[-1]

    def condition(self, depth: int = 0) -> str:
        """Often on the operands of an earlier one, which may or may not decide it."""
        maker = self._maker
        if maker.chance(15):
            joined = f"({self.condition(depth)}) {maker.pick(('and', 'or'))} ({self.condition()})"
            return f"not ({joined})" if maker.chance(15) else joined
        if self._tests and maker.chance(50):
            left, right = maker.pick(self._tests)
            right = self.constant() if maker.chance(30) else right
        else:
            left, right = self.value(depth), self.constant() if maker.chance(55) else self.value(0)
            self._tests.append((left, right))
        left, right = (right, left) if maker.chance(20) else (left, right)
        return f"{left} {maker.pick(COMPARISONS)} {right}"


def number_holes(maker: Maker) -> Holes:
    return maker.holes([FLOAT64]) if maker.allows("floats") and maker.chance(12) else maker.holes()


@production("larger_expression", Symbol.KERNEL, 8)
def larger_expression(maker: Maker) -> list[Kernel | None]:
    """Three to five operators, at times under a test that narrows their operands."""
    holes = number_holes(maker)
    expressions = Expressions(maker, holes, list("xyz"[: maker.pick((1, 2, 2, 3))]))
    guard = expressions.condition() if maker.chance(35) else None
    shown = expressions.condition(2) if maker.chance(25) else expressions.value(maker.between(2, 3))
    code = f"if {guard} then writeln({shown}) else writeln({expressions.value(2)})" if guard else shown
    return [maker.kernel(code, holes)]


@production("constant_expression", Symbol.KERNEL, 4)
def constant_expression(maker: Maker) -> list[Kernel | None]:
    """Operations on constants, for the folder. Each is a kernel, since a trap would hide the rest."""
    kernels = []
    for _ in range(3):
        holes = number_holes(maker)
        leaves = [holes.fill(leaf) for leaf in ("T(C4)", "T(C5)", "T(C6)")]
        if holes.type is not FLOAT64:
            leaves += [holes.fill(leaf) for leaf in ("T(MIN)", "T({MAX|-1})")]
        expressions = Expressions(maker, holes, leaves)
        shown = expressions.condition(1) if maker.chance(20) else expressions.value(maker.pick((1, 1, 2)))
        if maker.chance(25):
            outer = "{trunc|round}(@)" if holes.type is FLOAT64 else maker.pick(_CONVERSIONS)
            shown = holes.fill(outer).replace("@", expressions.value(maker.choices.below(2)))
        kernels.append(maker.kernel(shown, holes))
    return kernels
