"""Every opcode at every type on boundary values, against plain Python arithmetic.

A test compiles one program with many forms of an operation. Each run reads which form to take, then the
operands, so a trap ends only that run.
"""

import itertools
import math
import operator

import pytest

from mica.outcome import Outcome, Trap, TrapKind
from mica.tree.types import BOOLEAN, FLOAT64, INT64, INTEGERS

OVERFLOW, DIVIDE, BOUNDS, RANGE = TrapKind
LINE = 7
FLOATS = [0.0, -0.0, 1.5, -2.5, 5e-324, 1.7e308, math.inf, -math.inf, math.nan]
COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
UNDEFINED = object()
"""An unchecked operation whose guard does not hold."""


def boundaries(type):
    if type is FLOAT64:
        return FLOATS
    if type is BOOLEAN:
        return [False, True]
    middle = [-1] if type.signed else [type.high // 2 + 1]
    return sorted({type.low, 0, 1, 3, type.high, *middle, *([2**31] if type.size == 8 else [])})


def wrap(value, type):
    return (value - type.low) % (1 << type.bits) + type.low


def fit(value, type, checked, kind=OVERFLOW):
    return kind if checked and not type.low <= value <= type.high else wrap(value, type)


def show(value):
    return str(value).upper() if isinstance(value, bool) else repr(value)


def literal(value, type):
    return str(value).lower() if type in (BOOLEAN, FLOAT64) else f"{value}:{type}"


class Forms:
    def __init__(self):
        self.lines = ["function program()", "entry:", "%form = read checked int32", "jump test0"]
        self.runs = []
        self.count = 0

    def add(self, head, types, expect, values=None, tail="", branch=False):
        """The operation on operands from the input, and with a literal in each place."""
        values = values or [boundaries(type) for type in types]
        self._form(head, types, expect, values, tail, branch, None)
        for place, choices in enumerate(values):
            for value in choices if place == len(types) - 1 else choices[:1]:
                pinned = [*values[:place], [value], *values[place + 1 :]]
                self._form(head, types, expect, pinned, tail, branch, place)

    def _form(self, head, types, expect, values, tail, branch, pinned):
        n = self.count
        self.count += 1
        self.lines += [
            f"test{n}:",
            f"%is{n} = eq %form, {n}",
            f"branch %is{n}, form{n}, test{n + 1}",
            f"form{n}:",
        ]
        operands = []
        for place, type in enumerate(types):
            name = f"%x{n}.{place}"
            if place == pinned:
                name = literal(values[place][0], type)
            elif type is BOOLEAN:
                self.lines += [f"{name}.bit = read checked int8", f"{name} = ne {name}.bit, 0"]
            else:
                self.lines.append(f"{name} = read checked {type}")
            operands.append(name)
        text = f"{head} {', '.join(operands)}{tail} !{LINE}"
        if branch:
            self.lines += [f"%r{n} = {text}", f"branch %r{n}, yes, no"]
        elif head.startswith("bounds"):
            self.lines += [text, "jump yes"]
        else:
            self.lines += [f"%r{n} = {text}", f"write %r{n}", "jump end"]
        for arguments in itertools.product(*values):
            result = expect(*arguments)
            if result is not UNDEFINED:
                words = [repr(+value) for place, value in enumerate(arguments) if place != pinned]
                self.runs.append(
                    (f"{head} {arguments}, literal at {pinned}", f"{n} {' '.join(words)}", result)
                )

    def check(self, compile_ir):
        ending = [f"test{self.count}:", "branch true, yes, no", "yes:", "write true", "jump end"]
        ending += ["no:", "write false", "jump end", "end:", "return"]
        executable = compile_ir("\n".join(self.lines + ending))
        assert self.runs
        for description, input_text, result in self.runs:
            trapped = isinstance(result, TrapKind)
            expected = Outcome("", trap=Trap(result, LINE)) if trapped else Outcome(show(result))
            assert executable.run(input_text) == expected, description


def heads(name, type):
    return [(f"{name} checked {type}", True), (f"{name} {type}", False)]


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@pytest.mark.parametrize("type", INTEGERS, ids=str)
def test_arithmetic(compile_ir, type):
    forms = Forms()
    for name, arity in {"add": 2, "sub": 2, "mul": 2, "neg": 1, "abs": 1}.items():
        for head, checked in heads(name, type):
            exact = getattr(operator, name)
            forms.add(head, [type] * arity, lambda *xs, f=exact, c=checked: fit(f(*xs), type, c))
    for name, function in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        forms.add(f"{name} {type}", [type, type], function)
    forms.add(f"not {type}", [type], lambda a: wrap(~a, type))
    forms.check(compile_ir)


@pytest.mark.parametrize("type", INTEGERS, ids=str)
def test_division(compile_ir, type):
    def divide(a, b):
        return fit(quotient(a, b), type, True) if b else DIVIDE

    def remainder(a, b):
        return a - b * quotient(a, b) if b else DIVIDE

    def guarded(function):
        return lambda a, b: UNDEFINED if isinstance(function(a, b), TrapKind) else function(a, b)

    forms = Forms()
    for name, function in (("div", divide), ("mod", remainder)):
        forms.add(f"{name} checked {type}", [type, type], function)
        forms.add(f"{name} {type}", [type, type], guarded(function))
    forms.check(compile_ir)


@pytest.mark.parametrize("type", INTEGERS, ids=str)
def test_shifts(compile_ir, type):
    def shifted(function, checked):
        return lambda a, n: (
            RANGE if checked and not 0 <= n < type.bits else wrap(function(a, n % type.bits), type)
        )

    forms = Forms()
    for count_type in (INTEGERS[0], INTEGERS[-1]):
        counts = [1, type.bits - 1, type.bits, count_type.low, count_type.high]
        for name, function in (("shl", operator.lshift), ("shr", operator.rshift)):
            for head, checked in heads(name, type):
                forms.add(head, [type, count_type], shifted(function, checked), [boundaries(type), counts])
    forms.check(compile_ir)


@pytest.mark.parametrize("type", [*INTEGERS, BOOLEAN, FLOAT64], ids=str)
def test_comparisons_as_values_and_as_branches(compile_ir, type):
    forms = Forms()
    values = [math.nan, -0.0, 0.0, 1.5] if type is FLOAT64 else boundaries(type)
    for (name, function), branch in itertools.product(COMPARISONS.items(), (False, True)):
        forms.add(name, [type, type], function, [values, values], branch=branch)
    forms.check(compile_ir)


@pytest.mark.parametrize("source", INTEGERS, ids=str)
def test_conversions(compile_ir, source):
    forms = Forms()
    for target in INTEGERS:
        edges = {target.low - 1, target.low, target.high, target.high + 1, source.low, source.high}
        values = [sorted(edge for edge in edges if source.low <= edge <= source.high)]
        for head, checked in heads("convert", target):
            forms.add(head, [source], lambda a, t=target, c=checked: fit(a, t, c, RANGE), values)
    # The last is just above a tie, which halving the number must not forget.
    values = [value for value in (*boundaries(source), 2**63 + 1025) if value <= source.high]
    forms.add("tofloat float64", [source], float, [values])
    forms.check(compile_ir)


@pytest.mark.parametrize("type", INTEGERS, ids=str)
def test_bounds(compile_ir, type):
    forms = Forms()
    for low, high in ((0, 7), (-3, 200), (300, 305), (-9, -2), (2**40, 2**40 + 1)):
        edges = {low - 1, low, high, high + 1, type.low, type.high}
        values = [sorted(edge for edge in edges if type.low <= edge <= type.high)]
        shape = f", array[{low}..{high}] of int8"
        forms.add("bounds checked", [type], lambda i, a=low, b=high: a <= i <= b or BOUNDS, values, shape)
    forms.check(compile_ir)


def test_booleans(compile_ir):
    forms = Forms()
    for name, function in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        for branch in (False, True):
            forms.add(f"{name} boolean", [BOOLEAN, BOOLEAN], function, branch=branch)
    forms.add("not boolean", [BOOLEAN], operator.not_)
    for type in INTEGERS:
        forms.add(f"convert {type}", [BOOLEAN], int)
    forms.check(compile_ir)


def test_floats(compile_ir):
    def divide(a, b):
        return a / b if b else a * math.copysign(math.inf, b)

    def whole(function):
        return lambda a: fit(function(a), INT64, True, RANGE) if math.isfinite(a) else RANGE

    forms = Forms()
    for name, function in {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "fdiv": divide,
    }.items():
        forms.add(f"{name} float64", [FLOAT64, FLOAT64], function)
    forms.add("neg float64", [FLOAT64], operator.neg)
    forms.add("abs float64", [FLOAT64], abs)
    forms.add("sqrt float64", [FLOAT64], lambda a: math.nan if a < 0 else math.sqrt(a))
    edges = [-(2.0**63), math.nextafter(-(2.0**63), -math.inf), 2.0**63, math.nextafter(2.0**63, 0), 0.5, 2.5]
    forms.add("trunc checked int64", [FLOAT64], whole(math.trunc), [FLOATS + edges])
    forms.add("round checked int64", [FLOAT64], whole(round), [FLOATS + edges])
    forms.check(compile_ir)


def test_random_is_splitmix64(compile_ir):
    first_value = 0xE220A8397B1DCDAF
    forms = Forms()
    forms.add("random checked int64", [INT64], lambda bound: first_value % bound if bound > 0 else RANGE)
    forms.check(compile_ir)
