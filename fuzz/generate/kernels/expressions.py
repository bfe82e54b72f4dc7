"""Kernels of expressions: all those of two operators in turn, and samples of larger ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from math import gcd

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.numbers import Numbers, any_magnitude, special_values
from fuzz.generate.kernels.holes import Holes
from fuzz.generate.kernels.inputs import corners
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR
from mica.tree.intrinsics import BIT_OPERATIONS, COUNTED, Operation
from mica.tree.nodes import COMPARISONS, Function
from mica.tree.operators import BITWISE, CHECKED, DIVISIONS, ON_FLOATS, ON_INTEGERS, SHIFTS, WRAPPING, Sort
from mica.tree.types import FLOAT64, INT32, INT64, INTEGERS, UINT64, Scalar, with_sign

_OUTER_PER_KERNEL = 6
_CORNERS_PER_KERNEL = 12
_ON_MEMORY = (*(*WRAPPING, *BITWISE) * 2, *CHECKED)
"""The operators for operands in memory. Few of them can trap, since a trap hides the operations after it."""
_LEFT_OUT = (Function.PLUS, Function.RANDOM)
"""A plus sign computes nothing, and a kernel's result must depend on its inputs alone."""
_CONVERSIONS = ("Narrow(@)", "Wide(@)", "Opposite(@)", "@ as U", "float64(@)")
_NARROWER, _WIDER, _OTHER_SIGN = "narrower", "wider", "other sign"


def _functions(sort: Sort, *, keep_type: bool) -> list[str]:
    """Each function that takes the sort, applied to `@`."""
    taking = [each for each in Function if sort in each.takes and each not in _LEFT_OUT]
    return [f"{each}(@)" for each in taking if (each.gives is None) == keep_type]


_INTEGER_UNARY, _FLOAT_UNARY = (_functions(sort, keep_type=True) for sort in (Sort.INTEGERS, Sort.FLOATS))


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
            yield f"{left} {operator} {other.replace('C', 'K') if operator in SHIFTS else other}"
            if (left, other) != ("x", "y"):
                yield f"{f'T({other})' if operator in SHIFTS and 'C' in other else other} {operator} {left}"


@cache
def _groups() -> list[_Group]:
    """Lists every expression of two operators over two variables and constants. Types are drawn later."""
    groups: list[_Group] = []
    for is_float in False, True:
        operators, unary = (ON_FLOATS, _FLOAT_UNARY) if is_float else (ON_INTEGERS, _INTEGER_UNARY)
        inners = [(each, "") for each in _operations(operators, "x", ("y", "C1"))]
        inners += [(each.replace("@", "x"), "") for each in unary]
        inners += [(f"x {each} x", "") for each in (("+", "*") if is_float else ("+", "+%", "*%"))]
        outers = [*_operations((*operators, *COMPARISONS), "@", ("x", "y", "C2")), *unary]
        if is_float:
            inners.append(("float64(u)", ""))
            outers += _functions(Sort.FLOATS, keep_type=False)
        else:
            inners += [(f"T(ord(x {each} {other}))", "") for each in COMPARISONS for other in ("y", "C1")]
            inners += [("T(u)", _NARROWER), ("T(u)", _WIDER), ("T(u)", _OTHER_SIGN), ("u as T", "")]
            outers += *_CONVERSIONS, *_functions(Sort.INTEGERS, keep_type=False)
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


@production("two_operators", Symbol.KERNEL, 15)
def two_operators(maker: Maker) -> Kernel | None:
    """The next few expressions of two operators, which share their inner operation."""
    group = _groups()[scattered(maker.number, len(_groups()))]
    holes = _holes_for(maker, group)
    # A backend fuses two operations only if nothing else uses the inner one, so its constant may vary.
    shares_inner = maker.chance(50)
    codes = []
    for outer in group.outers:
        codes.append(observed(maker, holes.fill(outer.replace("@", f"({group.inner})")), outer))
        inner: dict[str, object] = {
            hole: holes.values[hole] for hole in ("C1", "K1") if hole in holes.values and shares_inner
        }
        holes.redraw()
        holes.values |= inner
    return maker.parts(codes, holes, group.first_shape)


@cache
def _pairings() -> list[tuple[bool, str, list[str]]]:
    """Each entry says whether it is on floats, an operation on `@`, and the operators to join two copies."""
    pairings: list[tuple[bool, str, list[str]]] = []
    for is_float in False, True:
        operators = ON_FLOATS if is_float else ON_INTEGERS
        unary = _FLOAT_UNARY if is_float else (*_INTEGER_UNARY, *_CONVERSIONS[:3], "float64(@)", "0 -% @")
        outers: list[str] = [*(each for each in operators if each not in SHIFTS), *COMPARISONS]
        for inner in (*unary, *unary, *_operations(operators, "@", ("z", "C1"))):
            pairings += [(is_float, inner, outers[start::2]) for start in (0, 1)]
    return pairings


@production("paired_operands", Symbol.KERNEL, 7)
def paired_operands(maker: Maker) -> Kernel | None:
    """One operation on both operands of another, as in `(-x) * (-y)`, which an optimizer may factor out."""
    is_float, inner, outers = _pairings()[scattered(maker.number, len(_pairings()))]
    holes = maker.holes([FLOAT64] if is_float else INTEGERS)
    codes = []
    for outer in outers:
        second = inner.replace("1", "2").replace("@", "{x|y}") if "1" in inner and maker.chance(35) else inner
        codes.append(f"writeln(({inner.replace('@', 'x')}) {outer} ({second.replace('@', 'y')}))")
    return maker.parts(codes, holes)


@production("operands_in_memory", Symbol.KERNEL, 3, "arrays", "records")
def operands_in_memory(maker: Maker) -> Kernel | None:
    """Operations on neighbouring places in memory, whose loads and stores a backend may fold or join."""
    holes = number_holes(maker)
    first, second = maker.pick((("t[LO]", "t[LO + 1]"), ("pair.a", "pair.b"), ("m", "n"), ("t[HI]", "m")))
    forms = ["writeln(@ OP #)", "@ := @ OP {#|C1|v}", "@ := {#|C1|v} OP @", "writeln(@ CMP {#|C1|v})"]
    if holes.type is not FLOAT64:
        forms += ["writeln(?(@) OP ?(#))", "writeln(?(@))"] * 2 + ["@ := {-|not }@", "{inc|dec}(@)"]
    routines, calls = [], []
    for number in range(4):
        pair = maker.choices.sample((first, second), 2)
        conversion = maker.pick(("Wide", "Wide", "Narrow", "Opposite", "float64"))
        body = maker.pick(forms).replace("@", pair[0]).replace("#", pair[1]).replace("?", conversion)
        operator = maker.pick(ON_FLOATS if holes.type is FLOAT64 or "float" in body else _ON_MEMORY)
        body = body.replace("OP", operator)
        routines.append(holes.fill(f"procedure work{number}(v: T); begin {body} end;"))
        calls.append(f"{first} := x; {second} := y; work{number}(y); writeln({first}, ' ', {second})")
    return maker.kernel("\n".join(routines) + SEPARATOR + ";\n".join(calls), holes)


@cache
def _single_operations() -> list[tuple[Scalar, str]]:
    integer = [
        (type, each) for type in INTEGERS for each in (*ON_INTEGERS, *DIVISIONS, "*", "compare", "convert")
    ]
    return integer + [(FLOAT64, each) for each in (*ON_FLOATS, "compare", "compare")]


@production("one_operator", Symbol.KERNEL, 6)
def one_operator(maker: Maker) -> Kernel | None:
    """Each operator at each type in turn, with the constants that compilers treat apart."""
    type, operator = _single_operations()[scattered(maker.number, len(_single_operations()))]
    if type is not FLOAT64 and type.name not in maker.profile.integer_types:
        return None
    holes, sample = maker.holes([type]), maker.choices.sample
    special = special_values(type)
    constants = [*sample(special[:8], 5), *sample(special[8:], 3), holes.numbers.any(type)]
    if type is not FLOAT64:
        constants += [any_magnitude(maker.choices, type) for _ in range(2)]
    if operator == "convert":
        codes = [f"{other.name}(x)" for other in (*sample(INTEGERS, 4), FLOAT64)]
        codes += [f"x as {other.name}" for other in INTEGERS] + sample(
            [each.replace("@", "x") for each in _INTEGER_UNARY], 2
        )
    elif operator == "compare":
        tests = [f"x {each} y" for each in sample(COMPARISONS, 4)] + [f"y {maker.pick(COMPARISONS)} x"]
        tests += [f"x {maker.pick(COMPARISONS)} {each}" for each in constants[::2]]
        codes = tests
    elif operator in SHIFTS:
        counts = (0, 1, type.bits - 1, type.bits // 2, holes.numbers.count(type))
        codes = [f"x {operator} {each}" for each in counts] + [f"{type.name}({constants[0]}) {operator} x"]
    else:
        codes = [f"x {operator} {each}" if maker.chance(85) else f"{each} {operator} x" for each in constants]
    return maker.parts(
        [observed(maker, each, each) for each in sample(codes, parts_for(type, len(codes)))], holes
    )


def parts_for(type: Scalar, usual: int) -> int:
    """How many parts a kernel gets. One on bytes gets fewer, since it is often run on all 256 values."""
    return -(-usual // 2) if type.size == 1 else usual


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


def observed(maker: Maker, expression: str, outer: str) -> str:
    """Prints the expression. A comparison may decide an `if` instead, since it is then compiled otherwise."""
    if any(f" {each} " in outer for each in COMPARISONS) and maker.chance(40):
        return f"if {expression} then writeln(1) else writeln(0)"
    return f"writeln({expression})"


class Expressions:
    """Random expressions for one kernel. They use few operators, and often repeat their parts."""

    def __init__(self, maker: Maker, holes: Holes, leaves: list[str]) -> None:
        self.leaves = leaves
        self._related_percent = maker.pick((40, 85))
        self._maker, self._holes = maker, holes
        self._is_float = holes.type is FLOAT64
        self._operators = maker.choices.sample(maker.operators(holes.type), maker.between(2, 4))
        self._parts: list[str] = []
        self._tests: list[tuple[str, str]] = []

    def constant(self) -> str:
        return self._holes.fill(self._maker.pick(("C1", "C1", "C2", "C3")))

    def value(self, depth: int) -> str:
        """An expression of the kernel's type, and never a bare literal."""
        maker, fill = self._maker, self._holes.fill
        if self._parts and maker.chance(25 if depth else 15):
            return maker.pick(self._parts)
        if depth == 0:
            return maker.pick(self.leaves)
        first = self.value(depth - 1)
        if maker.chance(14):
            forms = (
                _FLOAT_UNARY if self._is_float else (*_INTEGER_UNARY, "T(Narrow(@))", "{T(U(@))|(U(@) as T)}")
            )
            built = fill(maker.pick(forms)).replace("@", first)
        else:
            operator = maker.pick(self._operators)
            if operator in SHIFTS:
                second = fill("{K1|K2}") if maker.chance(70) else f"({self.value(0)} and {fill('{3|7|M1}')})"
            else:
                second = self.constant() if maker.chance(45) else self.value(maker.choices.below(depth))
                first, second = (second, first) if maker.chance(20) else (first, second)
            built = f"{first} {operator} {second}"
        self._parts.append(f"({built})")
        return self._parts[-1]

    def _other_than(self, value: str) -> str:
        return self._maker.pick([leaf for leaf in self.leaves if leaf != value] or self.leaves)

    def condition(self, depth: int = 0) -> str:
        """A comparison. It often has the operands of an earlier one, which may or may not decide it."""
        maker = self._maker
        if maker.chance(15):
            joined = f"({self.condition(depth)}) {maker.pick(('and', 'or'))} ({self.condition()})"
            return f"not ({joined})" if maker.chance(15) else joined
        if self._tests and maker.chance(self._related_percent):
            left, right = maker.pick(self._tests)
            right = self.constant() if maker.chance(20 if right in self.leaves else 50) else right
        else:
            left = self.value(depth)
            right = self.constant() if maker.chance(50) else self._other_than(left)
            self._tests.append((left, right))
        left, right = (right, left) if maker.chance(20) else (left, right)
        return f"{left} {maker.pick(COMPARISONS)} {right}"


def number_holes(maker: Maker, float_percent: int = 12) -> Holes:
    return maker.holes([FLOAT64]) if maker.allows("floats") and maker.chance(float_percent) else maker.holes()


@production("larger_expression", Symbol.KERNEL, 5)
def larger_expression(maker: Maker) -> Kernel | None:
    """Three to five operators, at times under a test that narrows their operands."""
    holes = number_holes(maker)
    expressions = Expressions(maker, holes, list("xyz"[: maker.pick((1, 2, 2, 3))]))
    codes = []
    for _ in range(3):
        shown = expressions.condition(2) if maker.chance(25) else expressions.value(maker.pick((2, 2, 3)))
        guard = f"if {expressions.condition()} then " if maker.chance(30) else ""
        codes.append(f"{guard}writeln({shown})")
    return maker.parts(codes, holes)


@production("mixed_widths", Symbol.KERNEL, 4)
def mixed_widths(maker: Maker) -> Kernel | None:
    """A value goes through conversions and operations in turn, often back to its own width."""
    holes = maker.holes()
    near = [holes.type, with_sign(holes.type, not holes.type.signed), INT64, UINT64, INT32]
    has_y = maker.chance(50)
    codes = []
    for _ in range(6 if has_y else parts_for(holes.type, 6)):
        code, type = "x", holes.type
        for step in range(start := maker.choices.below(2), start + maker.between(3, 5)):
            if maker.allows("floats") and maker.chance(6):
                code, type = f"{maker.pick(('trunc', 'round'))}(float64({code}))", INT64
                continue
            if step % 2 == 0 or maker.chance(25):
                type = maker.pick(near if maker.chance(70) else INTEGERS)
                code = f"{type.name}({code})" if maker.chance(85) else f"({code} as {type.name})"
                continue
            operator, numbers = maker.pick((*WRAPPING, *BITWISE, *ON_INTEGERS)), Numbers(maker.choices)
            other = str(
                numbers.count(type)
                if operator in SHIFTS
                else maker.pick((numbers.any(type), numbers.digit(type)))
            )
            if has_y and maker.chance(40):
                other = "(y and 3)" if operator in SHIFTS else f"{type.name}(y)"
            code = f"({code} {operator} {other})"
        if maker.chance(20):
            code += f" {maker.pick(COMPARISONS)} {Numbers(maker.choices).any(type)}"
        codes.append(f"writeln({code})")
        if maker.chance(30):
            codes[-1] = holes.fill(f"if x CMP C1 then {codes[-1]}")
            holes.redraw()
    codes += ["writeln(float64(x))"] * (maker.allows("floats") and holes.type.size > 2)
    return maker.parts(codes, holes)


@production("bit_built_ins", Symbol.KERNEL, 5, "bit_built_ins")
def bit_built_ins(maker: Maker) -> Kernel | None:
    """Each bit built-in in turn, on the results of other operations and under others."""
    holes = maker.holes()
    expressions = Expressions(maker, holes, list("xyz"[: maker.pick((1, 2, 2, 3))]))
    own = BIT_OPERATIONS[scattered(maker.number, len(BIT_OPERATIONS))]

    def applied(operation: Operation, first: str) -> str:
        constants = ["{C1|C2}"] * (operation.arity - 1 - (operation in COUNTED)) + ["{K1|K2}"] * (
            operation in COUNTED
        )
        others = [
            each if maker.chance(50) else expressions.value(maker.pick((0, 0, 1))) for each in constants
        ]
        return f"{operation}({', '.join([first, *others])})"

    codes = []
    for _ in range(parts_for(holes.type, 4)):
        value = applied(own, expressions.value(maker.pick((0, 1, 1, 2))))
        outers = (
            "@ OP {C3|x|x}",
            "@ CMP {C3|K3|x}",
            "@ {shl|shr} K3",
            "{Narrow|Wide}(@)",
            applied(maker.pick(BIT_OPERATIONS), "@"),
        )
        guard = f"if {expressions.condition()} then " if maker.chance(25) else ""
        codes.append(holes.fill(f"{guard}writeln({maker.pick(outers).replace('@', value)})"))
    return maker.parts(codes, holes)


@production("selection_of_values", Symbol.KERNEL, 4)
def selection_of_values(maker: Maker) -> Kernel | None:
    """A test chooses between two values, which are mostly its own operands or nearly so."""
    holes = number_holes(maker, 40)
    codes = []
    for _ in range(4):
        other = maker.pick(("y", "y", "C1", "0.0" if holes.type is FLOAT64 else "0"))
        near = [
            "x",
            other,
            "0 -? x",
            "C2",
            "x -? y",
            "x +? 1",
            "1",
            "-0.0" if holes.type is FLOAT64 else "T(-1)",
        ]
        arms = [each if maker.chance(72) else maker.pick(near) for each in maker.choices.sample(near[:2], 2)]
        if other == "0.0" and maker.chance(40):
            arms = [arm.replace("0.0", "-0.0").replace("--", "") for arm in arms]
        after = f"writeln({{r|r|r|r|r CMP2 {other}|r OP {other}}})"
        if maker.chance(30):
            # A second test of what was chosen, which an optimizer may settle for each arm.
            arms = ["C2", maker.pick(("C3", "C3", "x"))]
            tested = "r" if holes.type is FLOAT64 or maker.chance(70) else "({not r|-r|r OP C1})"
            after = f"if {tested} {{=|<>|CMP2}} {{0|C2|C3|C4}} then writeln(1) else writeln(0)"
        test = f"x CMP {other}" if maker.chance(80) else f"{other} CMP x"
        choice = f"if {test} then r := {arms[0]} else r := {arms[1]}"
        choice = choice if maker.chance(75) else f"r := {arms[1]}; if {test} then r := {arms[0]}"
        codes.append(holes.fill(f"{choice}; {after}"))
        holes.redraw()
    return maker.parts(codes, holes)


@production("tested_value", Symbol.KERNEL, 4)
def tested_value(maker: Maker) -> Kernel | None:
    """A test of a value, and in each arm an operation that the test may or may not make safe or decide."""
    holes = number_holes(maker)
    arms = ["x {+?|-?} {1|1|y|C1|C2}", "{y|C1} -? x", "x OP {y|C1|C2}", "y OP x", "x CMP2 {y|C1|C2}"]
    arms += ["{-|abs}(x)"] if holes.type is FLOAT64 else ["{-|abs|Wide|Opposite|float64}(x)", "x as U"]
    codes = []
    for _ in range(parts_for(holes.type, 5)):
        then = maker.pick(arms)
        otherwise = then if maker.chance(50) else maker.pick(arms)
        test = "x CMP {y|C1|C1|0}" if maker.chance(80) else "{y|C1} CMP x"
        codes.append(holes.fill(f"if {test} then writeln({then}) else writeln({otherwise})"))
        holes.redraw()
    return maker.parts(codes, holes)


@production("constant_expression", Symbol.KERNEL, 4)
def constant_expression(maker: Maker) -> Kernel | None:
    """Operations on constants, for the folder. Every other kernel has one operator, at its type's corners."""
    if maker.number % 2:
        return _at_corners(maker, maker.number // 2)
    holes = number_holes(maker, 25)
    if holes.type is FLOAT64:
        forms = [
            "T(C1) {OP|CMP} {C2|(0.0 / 0.0)}",
            "{trunc|round}({C1|C1 + 0.5|(0.0 / 0.0)})",
            maker.pick(_FLOAT_UNARY).replace("@", "T(C1)"),
        ]
    else:
        forms = ["T(C1) OP C2"] * 4 + [
            "T(C1) {shl|shr} K1",
            "T(C1) CMP C2",
            maker.pick([*_INTEGER_UNARY, "odd(@)"]).replace("@", "T(C1)"),
        ]
        forms += (
            "{Narrow|Wide|Opposite|U|float64}(T(C1))",
            "T(C1) as U",
            "(T(C1) OP C2) {CMP C3|shr K1|div 3}",
        )
    codes = []
    for _ in range(8):
        codes.append(holes.fill(f"writeln({maker.pick(forms)})"))
        holes.redraw()
    return maker.parts(codes, holes)


def _at_corners(maker: Maker, number: int) -> Kernel | None:
    holes = number_holes(maker)
    operators = ON_FLOATS if holes.type is FLOAT64 else (*CHECKED, *DIVISIONS, *WRAPPING)
    operator = operators[scattered(number, len(operators))]
    pairs = maker.choices.sample(corners([holes.type] * 2), _CORNERS_PER_KERNEL)
    codes = [f"writeln(T({left}) {operator} {right})".replace("nan", "(0.0 / 0.0)") for left, right in pairs]
    return maker.parts(codes, holes)
