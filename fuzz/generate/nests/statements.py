"""The statements in a nest. The leaves among them may also stand in a group, and outside any loop."""

from fuzz.edit.build import assign, binary, expression, plus, scalar_type, to, when
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.elements import absolute_difference, masked_subscript, widening_operation, wider
from fuzz.generate.nests.subscripts import Bounded, Subscript
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Place, Statement
from mica.tree.operators import BITWISE, CHECKED, SHIFTS
from mica.tree.types import FLOAT64, INT32, INT64, UINT32, Scalar

_DISTANCES = (1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 9, 15, 16, 17, 32)
"""How many rounds a dependence may span. The lengths of machine vectors are there, with their neighbours."""


def _store(n: Nest, target: Place) -> Statement:
    return assign(target, n.element(scalar_type(target)))


def _operator(n: Nest, type: Scalar) -> str:
    return n.pick("+++-*" if type is FLOAT64 else (*"+++", *CHECKED, *BITWISE))


def _combined(n: Nest, old: Expression, value: Expression | None = None) -> Expression:
    """Combines the old value with an element. Factors are made odd, or a product would soon be zero."""
    type = scalar_type(old)
    sign, value = _operator(n, type), to(type, value or n.element(type))
    return n.arithmetic(old, sign, binary(value, "or", 1) if sign == "*" and type.is_integer else value)


def _sometimes_guarded(n: Nest, statement: Statement, percent: int) -> list[Statement]:
    return [when(n.condition(), [statement]) if n.chance(percent) else statement]


# Stores


@production("element_map", Symbol.NEST_STATEMENT, 30, leaf=True)
def element_map(n: Nest) -> list[Statement]:
    """Stores a value in each element. With a plain load or an invariant, the loop copies or sets memory."""
    target = n.memory.target(n.any_type())
    return [assign(target, n.operand(scalar_type(target))) if n.chance(10) else _store(n, target)]


@production("element_update", Symbol.NEST_STATEMENT, 12, leaf=True)
def element_update(n: Nest) -> list[Statement]:
    access = n.memory.access(n.any_type(), writes=True, reads=True)
    return [assign(n.memory.place(access), _combined(n, n.memory.place(access)))]


@production("conditional_store", Symbol.NEST_STATEMENT, 9, leaf=True)
def conditional_store(n: Nest) -> list[Statement]:
    """A store under a condition. The other arm stores nothing, or stores to the same element."""
    access = n.memory.access(n.any_type(), writes=True)
    condition, then = n.condition(), _store(n, n.memory.place(access))
    otherwise = [assign(n.memory.place(access), n.operand(access.type))] if n.chance(40) else []
    return [when(condition, [then], otherwise)]


@production("shared_element", Symbol.NEST_STATEMENT, 6, leaf=True)
def shared_element(n: Nest) -> list[Statement]:
    """A value that is stored and that later statements may use. Its last one may be printed."""
    target = n.memory.target(n.any_type())
    value = n.saved(n.element(scalar_type(target)))
    n.values.append(value)
    if n.chance(40):
        n.results.append(value)
    return [assign(target, _combined(n, rules.name(value)))]


@production("carried_dependence", Symbol.NEST_STATEMENT, 8, leaf=True)
def carried_dependence(n: Nest) -> list[Statement]:
    """A round stores what a later round loads or stores, or what an earlier one has loaded."""
    distance = min(n.pick(_DISTANCES), n.data.length // 4 if len(n.loops) < 2 else n.between(1, 4))
    near = n.memory.access(n.any_type(), writes=True, reads=True, reach=distance)
    far = near.shifted(distance, n.choices.below(len(near.subscripts)))
    stored, other = n.choices.sample((near, far), 2)
    if n.chance(65):
        return [assign(n.memory.place(stored), _combined(n, n.memory.place(other)))]
    if n.chance(35):
        return [_store(n, n.memory.place(stored)), _store(n, n.memory.place(other))]
    target = n.memory.target(near.type)
    use = assign(target, _combined(n, to(scalar_type(target), n.memory.place(other))))
    return n.choices.sample((_store(n, n.memory.place(stored)), use), 2)


@production("element_exchange", Symbol.NEST_STATEMENT, 2, leaf=True)
def element_exchange(n: Nest) -> list[Statement]:
    first = n.memory.access(n.any_type(), writes=True, reads=True)
    second = n.memory.access(first.type, writes=True, reads=True)
    place, kept = n.memory.place, n.local(first.type, "t")
    swap: list[Statement] = [
        assign(kept, place(first)),
        assign(place(first), to(first.type, place(second))),
        assign(place(second), to(second.type, kept)),
    ]
    return [when(binary(place(first), ">", to(first.type, place(second))), swap)] if n.chance(40) else swap


@production("scatter", Symbol.NEST_STATEMENT, 1, leaf=True)
def scatter(n: Nest) -> list[Statement]:
    """A store whose subscript is loaded from an array. If it also reads the element, it is a histogram."""
    access = n.memory.access(n.any_type(), writes=True, reads=True, subscripts=[masked_subscript(n)])
    target = n.memory.place(access)
    return [assign(target, _combined(n, n.memory.place(access))) if n.chance(50) else _store(n, target)]


@production("moving_cursor", Symbol.NEST_STATEMENT, 3)
def moving_cursor(n: Nest) -> list[Statement] | None:
    """The subscript is a variable with a step of its own. Under a condition, it packs the elements."""
    if not n.loops:
        return None
    loop, cursor = n.loops[-1], n.local(n.pick((INT32, INT32, INT64, UINT32)), "k")
    step = n.between(1, min(max(n.data.length // loop.rounds, 1), 4))
    position = Bounded(rules.name(cursor), 0, (loop.rounds - 1) * step)
    access = n.memory.access(n.any_type(), writes=True, subscripts=[Subscript(((1, position),))])
    loop.before.append(assign(cursor, 0))
    n.results.append(cursor)
    both = [_store(n, n.memory.place(access)), assign(cursor, plus(cursor, step))]
    return [when(n.condition(), both)] if n.chance(25) else both


# Values that rounds hand on


@production("reduction", Symbol.NEST_STATEMENT, 14, leaf=True)
def reduction(n: Nest) -> list[Statement]:
    """Combines elements into a total. An outer loop may store that, as in a product of matrices."""
    type = n.any_type()
    total = n.carried(type, n.invariant(type) if n.chance(20) else n.constant(type) if n.chance(50) else 0)
    value = _combined(n, rules.name(total))
    if n.chance(25):
        value = _combined(n, value) if n.chance(40) else n.arithmetic(value, n.pick("+-"), n.element(type))
    if len(n.loops) > 1 and n.lanes == 1 and n.chance(60):
        loop = n.loops.pop()
        access = n.memory.access(type, writes=True, reads=True)
        n.loops.append(loop)
        loop.before.append(assign(total, to(type, access.place()) if n.chance(60) else n.constant(type)))
        loop.after.append(assign(access.place(), to(access.type, total)))
    return _sometimes_guarded(n, assign(total, value), 20)


@production("widening_reduction", Symbol.NEST_STATEMENT, 7, leaf=True)
def widening_reduction(n: Nest) -> list[Statement]:
    """A sum of narrower elements, of their products or of their distances."""
    narrow = n.usual_integer()
    type = wider(n, narrow) or narrow
    total = n.carried(type, n.pick((0, n.constant(type))))
    value: Expression = rules.name(total)
    for _ in range(n.pick((1, 1, 1, 2))):
        term = n.pick((widening_operation, widening_operation, absolute_difference, None))
        value = n.arithmetic(value, n.pick("+++-"), to(type, (term and term(n, type)) or n.element(narrow)))
    return _sometimes_guarded(n, assign(total, value), 15)


@production("extreme_reduction", Symbol.NEST_STATEMENT, 5, leaf=True)
def extreme_reduction(n: Nest) -> list[Statement]:
    """The least or the greatest element, and at times where it is."""
    type = n.any_type()
    best, value = n.carried(type, n.constant(type)), n.saved(n.element(type))
    then = [assign(best, value)]
    if n.loops and n.chance(20):
        counter = n.loops[-1].counter.value
        then.append(assign(n.carried(scalar_type(counter), 0), counter))
    return [when(binary(value, n.pick(("<", ">", "<=", ">=")), best), then)]


@production("conditional_reduction", Symbol.NEST_STATEMENT, 6, leaf=True)
def conditional_reduction(n: Nest) -> list[Statement]:
    """Counts the elements that pass a test, notes whether any does, or keeps the last one or its place."""
    type = n.usual_integer()
    result = n.carried(type, n.pick((0, n.constant(type), type.low, type.high)))
    match n.choices.below(5):
        case 0:
            value = n.arithmetic(rules.name(result), n.pick("++-"), expression(1))
        case 1:
            value = expression(n.constant(type))
        case 2 | 3 if n.loops:
            value = to(type, n.loops[-1].counter.value)
        case _:
            value = n.element(type)
    return [when(n.condition(), [assign(result, value)])]


@production("reduction_in_memory", Symbol.NEST_STATEMENT, 3, leaf=True)
def reduction_in_memory(n: Nest) -> list[Statement]:
    """A reduction whose total is an element, which may be among those that the loop reads."""
    type = n.any_type()
    value = n.element(type)
    if cell := n.memory.cell(type, writes=True):
        return [assign(cell, _combined(n, rules.name(cell), value))]
    fixed = Subscript(((1, n.loops[-2].counter),) if len(n.loops) > 1 else (), n.between(0, 9))
    access = n.memory.access(type, writes=True, reads=True, subscripts=[fixed])
    return [assign(n.memory.place(access), _combined(n, n.memory.place(access), value))]


@production("previous_element", Symbol.NEST_STATEMENT, 4, leaf=True)
def previous_element(n: Nest) -> list[Statement]:
    """Uses a value that was computed one or two rounds before, or a running total."""
    target = n.memory.target(n.any_type())
    type = scalar_type(target)
    chain = [n.carried(type, n.constant(type)) for _ in range(n.pick((1, 1, 1, 2)))]
    current = n.saved(_combined(n, rules.name(chain[0])) if n.chance(15) else n.element(type))
    use = assign(target, _combined(n, rules.name(chain[0]), rules.name(current)))
    return [use, *(assign(old, new) for old, new in zip(chain, [*chain[1:], current], strict=True))]


@production("second_induction", Symbol.NEST_STATEMENT, 7, leaf=True)
def second_induction(n: Nest) -> list[Statement]:
    """Another variable that steps: evenly, up to the very end of its type, or by a product or a shift."""
    target = n.memory.target(n.any_type())
    type = scalar_type(target)
    first: Expression = n.invariant(type) if n.chance(40) else expression(n.constant(type))
    sign, step = "+", n.invariant(type) if n.chance(30) else expression(n.constant(type))
    if type.is_integer and n.chance(35) and (most := type.high // n.rounds):
        amount, sign = n.pick((most, n.between(1, most), 1)), n.pick("+-")
        distance = amount * n.rounds
        first, step = (
            expression(type.high - distance if sign == "+" else type.low + distance),
            expression(amount),
        )
    elif type.is_integer and n.chance(35):
        sign = n.pick(("*", "*", "negate", *(SHIFTS if "shifts" in n.features else ())))
        step = expression(n.pick((3, 5, 2, 7)) if sign == "*" else n.pick((1, 1, 2, 3)))
    variable = n.carried(type, first)
    n.values.append(variable)
    stepped = binary(0, "-", variable) if sign == "negate" else binary(variable, sign, step)
    use = assign(target, _combined(n, rules.name(variable)) if n.chance(70) else variable)
    return n.choices.sample((use, assign(variable, stepped)), 2)


# Control


@production("branch_in_nest", Symbol.NEST_STATEMENT, 6)
def branch_in_nest(n: Nest) -> list[Statement]:
    return [when(n.condition(), n.branch(n.pick((1, 1, 2))), n.branch() if n.chance(50) else [])]


@production("case_in_nest", Symbol.NEST_STATEMENT, 2, "case")
def case_in_nest(n: Nest) -> list[Statement]:
    with n.shallow():
        selector = binary(n.element(n.usual_integer()), "and", 7)
        access = n.memory.access(n.any_type(), writes=True)
        labels = n.choices.sample(range(8), n.between(2, 5))
        groups = (
            [labels[:2], *([each] for each in labels[2:])] if n.chance(50) else [[each] for each in labels]
        )
        stores = [[assign(n.memory.place(access), n.operand(access.type))] for _ in range(len(groups) + 1)]
    arms = [
        nodes.Arm([(each, each) for each in group], list(body))
        for group, body in zip(groups, stores, strict=False)
    ]
    return [nodes.Case(selector, arms, list(stores[-1]) if n.chance(60) else [])]


@production("early_exit_from_nest", Symbol.NEST_STATEMENT, 7)
def early_exit_from_nest(n: Nest) -> list[Statement] | None:
    """Leaves the loop as a search does. The condition seldom holds, so that some rounds run first."""
    if not n.loops:
        return None
    loop = n.pick(n.loops) if "goto" in n.features and n.chance(30) else n.loops[-1]
    jump: Statement = nodes.Continue() if loop.form == "for" and n.chance(15) else nodes.Break()
    if loop is not n.loops[-1] or loop.form == "goto":
        loop.done = loop.done or n.label()
        jump = nodes.Goto(loop.done)
    counter, type = n.loops[-1].counter, n.usual_integer()
    with n.shallow(n.pick((0, 0, 1))):
        value = n.element(type)
    mask = n.pick((15, 31, 63, 127))
    tests = [
        binary(binary(value, "and", mask), "=", n.between(0, 3)),
        binary(binary(value, "and", mask), ">", mask - 2),
        binary(value, "=", n.invariant(type)),
        binary(value, ">", type.high - type.high // 32),
    ]
    condition = n.pick(tests)
    if n.chance(20):
        late = binary(
            counter.value, ">=", n.unknown(scalar_type(counter.model), counter.low, counter.high).value
        )
        condition = binary(late, n.pick(("and", "or")), condition)
    found = [assign(n.carried(scalar_type(counter.model), 0), counter.value)] if n.chance(70) else []
    return [when(condition, [*found, jump]), *(n.statement(leaf=True) if not found or n.chance(30) else [])]
