"""Changes that the optimizer's rules guarantee, so that the program comes with minimums for its counters.

These productions promise nothing themselves. The minimums are derived from the finished program, in
which the code around an opportunity may have spoiled it.
"""

from fuzz.edit.build import assign, binary, for_loop, when
from fuzz.edit.copying import copy
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.loop_forms import conditional_form, counted, inside_loop, may_loop
from fuzz.generate.grammar.productions.places import integer_within, some_array
from fuzz.generate.grammar.transforms.duplicates import commuted
from fuzz.generate.grammar.transforms.outline import new_function
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Operator, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, INT32, Array, Field, Record, Scalar

OPPORTUNITY = Symbol.OPPORTUNITY
_ALWAYS_REUSED = (Operator.ADD, Operator.MULTIPLY, Operator.WRAPPING_MULTIPLY)
_CHEAP = (Operator.XOR, Operator.WRAPPING_ADD, Operator.OR, Operator.WRAPPING_SUBTRACT)


@production("opportunity", Symbol.STATEMENT, 10, leaf=True)
def opportunity(b: Builder) -> list[Statement]:
    budget = b.budget
    with b.shallow():
        return b.pay_for(b.expand(OPPORTUNITY, False), budget)


def with_opportunity(b: Builder, count: int) -> list[Statement]:
    """The body of a routine. It gets an opportunity if the program has none so far."""
    if b.used["opportunity"]:
        return b.statements(count)
    b.used["opportunity"] += 1
    before = b.statements(count // 2)
    planted = opportunity(b)
    return before + planted + b.statements(count - count // 2 + b.budget - len(planted))


def _small_values(b: Builder, type: Scalar) -> list[int]:
    """Checked operations seldom trap on these, so the dry run leaves the opportunity as it is."""
    return [b.numbers.digit(type) for _ in range(4)]


def _unknown(b: Builder, type: Scalar) -> Expression:
    return b.from_input(type, _small_values(b, type))


def _dominated(b: Builder, value: Expression) -> Statement:
    use = b.use(value)
    return when(b.condition(), [use]) if b.chance(40) else use


@production("commuted_duplicate", OPPORTUNITY, 14, leaf=True)
def commuted_duplicate(b: Builder) -> list[Statement]:
    type = b.integer_type()
    other = _unknown(b, type) if b.chance(60) else rules.integer(b.between(2, 9))
    value = binary(_unknown(b, type), b.pick(_ALWAYS_REUSED), other)
    return [b.use(value), _dominated(b, commuted(value))]


@production("chain_of_duplicates", OPPORTUNITY, 10)
def chain_of_duplicates(b: Builder) -> list[Statement]:
    value = _unknown(b, b.integer_type())
    for _ in range(b.between(2, 3)):
        value = binary(value, b.pick(_ALWAYS_REUSED), b.between(2, 3))
    return [b.use(value), _dominated(b, copy(value))]


@production("pure_call_duplicates", OPPORTUNITY, 10, "routines")
def pure_call_duplicates(b: Builder) -> list[Statement]:
    """Calls a function twice alike. It has no effect, though it may be able to trap."""
    type = b.integer_type()
    parameter = Variable(b.fresh_name("p"), type, Storage.VALUE_PARAMETER)
    value = binary(parameter, b.pick(_ALWAYS_REUSED), b.between(2, 9))
    function = new_function(b, [parameter], type, [], value)
    call = rules.call(function, [_unknown(b, type)])
    return [b.use(call), _dominated(b, copy(call))]


@production("reload_past_a_store", OPPORTUNITY, 14)
def reload_past_a_store(b: Builder) -> list[Statement] | None:
    """Loads a place twice. The store between them goes to another field, element or variable."""
    types = [type for type in b.scope.writable if not isinstance(type, Scalar)]
    whole = b.place(b.pick(types), writable=True) if types else None
    if whole is None:
        return None
    inside: list[nodes.Place]
    if isinstance(whole.type, Record):
        inside = [rules.member(copy(whole), field.name) for field in whole.type.fields]
    else:
        assert isinstance(whole.type, Array)
        ends = dict.fromkeys((whole.type.low, whole.type.high))
        inside = [rules.index(copy(whole), rules.integer(index)) for index in ends]
    loaded, *others = b.choices.sample(inside, 2)
    stored = b.written(others[0]) if others and b.chance(85) else b.target()
    value = integer_within(b, loaded)
    return [b.use(value), assign(stored, b.value(stored.type)), b.use(copy(value))]


@production("provable_index", OPPORTUNITY, 12, "arrays", "loops")
def provable_index(b: Builder) -> list[Statement] | None:
    base = some_array(b) if may_loop(b) else None
    if base is None:
        return None
    array = base.type
    assert isinstance(array, Array)
    low = b.between(-2, 2)
    high = low + min(array.length, 4) - 1
    with b.counter(INT32) as counter, inside_loop(b, counter, low, high):
        shifted = binary(counter, "+", array.low - low)
        use = b.use(integer_within(b, rules.index(base, shifted)))
    return [for_loop(counter, low, high, [use], downward=b.chance(50))]


@production("plain_invariant", OPPORTUNITY, 60, "loops")
def plain_invariant(b: Builder) -> list[Statement] | None:
    """An operation on globals or fields that the routine has not touched before."""
    if not may_loop(b) or b.scope.callee is None:
        return None
    type = b.integer_type()
    left, right = _fields(b, type) if "records" in b.features else (_unknown(b, type), _unknown(b, type))
    value = binary(left, b.pick((*_ALWAYS_REUSED, *_CHEAP)), right)
    # The body of a `while` may never run, so only what is harmless can leave it.
    if b.chance(50):
        return conditional_form(b, lambda: [b.use(value)], at_bottom=False)
    return counted(b, lambda: [b.use(value)])


def _fields(b: Builder, type: Scalar) -> tuple[Expression, Expression]:
    record = Record([Field("a", type), Field("b", type)], name := b.fresh_name("T"))
    b.outermost.append(nodes.TypeName(name, record))
    whole = b.from_input(record, _small_values(b, type))
    return rules.member(whole, "a"), rules.member(copy(whole), "b")


@production("duplicate_returns", OPPORTUNITY, 12, "routines")
def duplicate_returns(b: Builder) -> list[Statement]:
    """A function that returns one literal for several arguments, and is called with each."""
    parameter = Variable(b.fresh_name("p"), INT32, Storage.VALUE_PARAMETER)
    count = b.pick((2, 2, 3))
    type = BOOLEAN if b.chance(40) else b.integer_type()
    usual = nodes.Literal(type, 0 if type is BOOLEAN else b.between(4, 9))
    exits: list[Statement] = []
    for number in range(count):
        test = binary(parameter, b.pick(("=", "<=")), number)
        exits.append(when(test, [nodes.Exit(copy(usual))]))
    b.notes.sealed.update(walk.statements(exits))
    other: Expression = rules.name(parameter)
    if type is BOOLEAN:
        other = binary(other, "<", 9)
    function = new_function(b, [parameter], type, exits, other)
    return b.use_all([rules.call(function, [rules.integer(number)]) for number in range(count + 1)])


def closing_duplicate(b: Builder, size: int) -> list[Statement]:
    """At times ends a long routine with a cheap duplicate. Few values are live there, so it must merge."""
    if "duplicates" not in b.features or b.scope.effects is not Purity.ANY or not b.chance(min(size, 40)):
        return []
    value = binary(_unknown(b, b.integer_type()), b.pick(_CHEAP), b.between(2, 9))
    with b.shallow():
        return [nodes.Write([value]), when(b.condition(), [nodes.Write([copy(value)])])]
