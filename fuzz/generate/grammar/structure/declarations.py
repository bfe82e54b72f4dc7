"""The constants, types and global variables of a program, and the statements that give them values."""

from fuzz.edit.build import assign, binary, for_loop, to
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.scope import parts
from fuzz.generate.grammar.productions.loop_forms import inside_loop
from mica.reference.evaluator import Trapped, evaluate_constant
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Ordering, Statement, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT32, Array, Field, Record, Scalar, Type

_LARGEST = 160
_PER_READ = 16
_FIRST_INDICES = (0, 0, 0, 0, 0, 1, 1, -2, -2, 126, 253, -130, 1000, 32766)
"""Some arrays straddle an end of a narrow type."""
_LONG = (16, 33, 40, 72)
"""Arrays of these lengths are too long for a loop or a copy to be unrolled, and long enough to vectorize."""


def declare_constant(b: Builder) -> None:
    type = b.integer_type()
    definition: Expression = rules.integer(b.numbers.integer(type, 50))
    if "floats" in b.features and b.chance(25):
        definition = Literal(FLOAT64, b.numbers.any(FLOAT64))
    elif b.chance(40):
        definition = binary(to(type, definition), b.pick(b.operators(type)), b.numbers.integer(type))
    try:
        constant = nodes.Constant(b.fresh_name("C"), definition, evaluate_constant(definition))
    except Trapped:
        return
    b.scope.declarations.append(constant)
    b.constants.append(constant)


def declare_type(b: Builder, known: list[Type]) -> Type | None:
    """An array or a record, which may hold those declared before it."""

    def member_type() -> Type:
        small = [type for type in known if type.size * 3 <= _LARGEST]
        return b.pick(small) if small and b.chance(35) else b.scalar_type()

    kinds = [kind for kind in ("arrays", "arrays", "records") if kind in b.features]
    if not kinds:
        return None
    name = b.fresh_name("T")
    type: Type
    if b.pick(kinds) == "records":
        type = Record([Field(letter, member_type()) for letter in "abcd"[: b.between(2, 4)]], name)
    else:
        element = member_type()
        if isinstance(element, Scalar) and b.chance(15):
            element = Array(low := b.choices.below(2), low + b.between(1, 2), element)
        low = b.pick(_FIRST_INDICES)
        length = b.pick((4, 2, 3, 4, 5, 8, 1)) if isinstance(element, Scalar) else b.between(2, 3)
        if isinstance(element, Scalar) and "loops" in b.features and b.chance(12):
            length = b.pick(_LONG)
        type = Array(low, low + length - 1, element, name)
    b.scope.declarations.append(nodes.TypeName(name, type))
    return type


def declare_globals(b: Builder, size: int) -> list[Variable]:
    scale = 1 + size // 150
    if "constants" in b.features:
        for _ in range(b.between(1, 3)):
            declare_constant(b)
    types: list[Type] = []
    for _ in range(b.between(1, 2) * scale):
        if type := declare_type(b, types):
            types.append(type)
    scalars: list[Type] = [*b.integer_types, *(b.scalar_type() for _ in range(b.between(2, 3) * scale))]
    if "floats" in b.features:
        scalars.append(FLOAT64)
    aggregates = types + [type for type in types if b.chance(35)]
    declared = [b.declare(type, "g") for type in scalars] + [b.declare(type, "a") for type in aggregates]
    for ordering in Ordering:
        if ordering in b.features:
            variable = b.declare(b.scalar_type(), "port", hidden=True)
            variable.ordering = ordering
            b.scope.add(variable)
            b.ordered.append(variable)
    return declared


def initialize(b: Builder, variables: list[Variable]) -> list[Statement]:
    """Reads the scalars, so that they cannot be folded, and fills most aggregates, as zeros hide errors."""
    numbers = [
        variable
        for variable in variables
        if isinstance(variable.type, Scalar) and variable.type is not BOOLEAN
    ]
    built: list[Statement] = [nodes.Read([rules.name(variable) for variable in numbers])]
    for variable in variables:
        if variable not in numbers and b.chance(55):
            built.append(fill(b, variable))
    return built


def read_input_variables(b: Builder) -> list[nodes.Read]:
    places = [
        b.follow(rules.name(variable), path)
        for variable in b.inputs.variables
        for type, path in parts(variable.type)
        if isinstance(type, Scalar)
    ]
    return [nodes.Read(places[at : at + _PER_READ]) for at in range(0, len(places), _PER_READ)]


def fill(b: Builder, variable: Variable) -> Statement:
    """Gives some part of the variable a value; in an array, in every element."""
    place: nodes.Place = rules.name(variable)
    array = variable.type
    if not isinstance(array, Array) or "loops" not in b.features:
        return _fill_part(b, place)
    with b.counter(INT32) as counter, inside_loop(b, counter, array.low, array.high):
        element = rules.index(place, rules.name(counter))
        body = [_fill_part(b, element)]
    first, last = rules.integer(array.low), rules.integer(array.high)
    return for_loop(counter, first, last, body)


def _fill_part(b: Builder, place: nodes.Place) -> Statement:
    with b.shallow():
        path = b.pick([path for type, path in parts(place.type) if isinstance(type, Scalar)])
        part = b.follow(place, path)
        if b.scope.callee is None and part.type is not BOOLEAN and b.scope.rounds < min(_LONG):
            return nodes.Read([part])
    with b.shallow(1):
        return assign(part, b.value(part.type))
