"""The typing rules, as constructors of nodes. The parser and the generator both build with these."""

from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Conversion, Expression, Function, Literal, Operator, Place
from mica.tree.operators import BITWISE, ON_BOOLEANS, ON_FLOATS, ON_INTEGERS, SHIFTS
from mica.tree.types import (
    BOOLEAN,
    FLOAT64,
    INT32,
    INT64,
    INTEGERS,
    UINT64,
    VOID,
    Array,
    Record,
    Scalar,
    Type,
    Vector,
    describe,
)


class RuleError(Exception):
    """A construct breaks a rule. Whoever was building it knows the place."""


COMMON_TYPE = {
    (left, right): next((both for both in INTEGERS if both.holds(left) and both.holds(right)), None)
    for left in INTEGERS
    for right in INTEGERS
}
_ON_FLOATS = frozenset({*ON_FLOATS, *COMPARISONS})
_ON_BOOLEANS = frozenset({*ON_BOOLEANS, *COMPARISONS})
_ON_INTEGERS = frozenset({*ON_INTEGERS, *COMPARISONS})


def integer(value: int, line: int = 0) -> Literal:
    if not INT64.low <= value <= UINT64.high:
        raise RuleError("this number fits no integer type")
    return Literal(INT64 if value <= INT64.high else UINT64, value, line=line)


def named_constant(constant: nodes.Constant, line: int = 0) -> Literal:
    type = _scalar(constant.definition)
    if type.is_integer:
        type = integer(int(constant.value)).type
    return Literal(type, constant.value, constant, line=line)


def name(variable: nodes.Variable, line: int = 0) -> nodes.Name:
    return nodes.Name(variable.type, variable, line)


def index(base: Expression, subscript: Expression, line: int = 0) -> nodes.Index:
    if not isinstance(base.type, Array):
        raise RuleError(f"only an array has elements, and this is {describe(base.type)}")
    if not isinstance(base, Place):
        raise RuleError("only a variable can be indexed; for a lane of this vector, use 'lane'")
    integer_type(subscript, "an index")
    return nodes.Index(base.type.element, base, subscript, line)


def member(base: Expression, field_name: str, line: int = 0) -> nodes.Member:
    if not isinstance(base.type, Record):
        raise RuleError(f"only a record has fields, and this is {describe(base.type)}")
    wanted = field_name.lower()
    for field in base.type.fields:
        if field.name.lower() == wanted:
            return nodes.Member(field.type, place(base), field, line)
    raise RuleError(f"{describe(base.type)} has no field '{field_name}'")


def place(expression: Expression) -> Place:
    if not isinstance(expression, Place):
        raise RuleError("expected a variable, an element or a field")
    return expression


def unary(function: Function, operand: Expression, line: int = 0) -> Expression:
    """A sign before a literal gives a literal."""
    type = _scalar(operand)
    what = f"the operand of '{function}'"
    match function:
        case Function.NEGATE | Function.PLUS | Function.ABS | Function.SQR:
            _number(operand, what)
            if isinstance(operand, Literal) and function is Function.PLUS:
                return operand
            if isinstance(operand, Literal) and function is Function.NEGATE:
                if isinstance(operand.value, int):
                    type = integer(-operand.value).type
                return Literal(type, -operand.value, operand.constant, operand.hexadecimal, line)
        case Function.NOT:
            if type is FLOAT64:
                raise RuleError(f"{what} must be a boolean or an integer, not float64")
        case Function.SQRT | Function.TRUNC | Function.ROUND:
            _number(operand, what)
            operand = coerce(operand, FLOAT64, line)
            type = FLOAT64 if function is Function.SQRT else INT64
        case Function.ODD:
            integer_type(operand, what)
            type = BOOLEAN
        case Function.ORD:
            condition(operand, what)
            type = INT32
        case Function.RANDOM:
            integer_type(operand, what)
            operand, type = coerce(operand, INT64, line), INT64
    return nodes.Unary(type, function, operand, line)


def binary(operator: Operator, left: Expression, right: Expression, line: int = 0) -> nodes.Binary:
    first, second = _scalar(left), _scalar(right)
    if first.is_integer and second.is_integer:
        if operator in SHIFTS:
            return nodes.Binary(first, operator, left, right, line)
        type = common_type(left, right) if operator in _ON_INTEGERS else FLOAT64
    elif first is BOOLEAN and second is BOOLEAN and operator in _ON_BOOLEANS:
        type = BOOLEAN
    elif BOOLEAN not in (first, second) and operator in _ON_FLOATS:
        type = FLOAT64
    else:
        bitwise = operator in BITWISE and BOOLEAN in (first, second)
        hint = "; comparisons need parentheses here" if bitwise else ""
        raise RuleError(f"'{operator}' cannot take {first.name} and {second.name}{hint}")
    result = BOOLEAN if operator in COMPARISONS else type
    return nodes.Binary(result, operator, coerce(left, type, line), coerce(right, type, line), line)


def convert(style: Conversion, operand: Expression, type: Type, line: int = 0) -> nodes.Convert:
    """`operand as type`, or the cast `type(operand)`."""
    source = _scalar(operand)
    if not isinstance(type, Scalar) or BOOLEAN in (source, type):
        hint = "; use ord" if source is BOOLEAN else ""
        raise RuleError(f"cannot convert {source.name} to {describe(type)}{hint}")
    if source is FLOAT64 and type is not FLOAT64:
        raise RuleError(f"cannot convert float64 to {type.name}; use trunc or round")
    return nodes.Convert(type, style, operand, line)


def coerce(value: Expression, type: Type, line: int = 0) -> Expression:
    """The value as an assignment or an argument converts it."""
    source = value.type
    if source is type:
        return value
    if isinstance(source, Scalar) and isinstance(type, Scalar) and source.is_integer and type is not BOOLEAN:
        if isinstance(value, Literal) and type.is_integer and type.low <= value.value <= type.high:
            return Literal(type, value.value, value.constant, value.hexadecimal, value.line)
        return nodes.Convert(type, Conversion.IMPLICIT, value, line)
    if source == type:
        return value
    if source is VOID:
        raise RuleError("a procedure has no value")
    wanted, found = describe(type), describe(source)
    if wanted == found:
        raise RuleError(f"expected {wanted}, and this is another one: records match by declaration")
    hint = "; use trunc or round" if source is FLOAT64 and type in INTEGERS else ""
    raise RuleError(f"expected {wanted}, not {found}{hint}")


def as_written(expression: Expression) -> Expression:
    """Undo `coerce`, so that the expression can be used in another place."""
    if isinstance(expression, nodes.Convert) and expression.style is Conversion.IMPLICIT:
        return expression.operand
    if isinstance(expression, Literal) and expression.type.is_integer:
        return coerce(expression, integer(int(expression.value)).type)
    return expression


def argument(parameter: nodes.Variable, value: Expression, line: int = 0) -> Expression:
    if parameter.storage is not nodes.Storage.VAR_PARAMETER:
        return coerce(value, parameter.type, line)
    if not isinstance(value, Place):
        raise RuleError(f"the var parameter '{parameter.name}' needs a variable, an element or a field")
    if isinstance(value, nodes.Name) and value.variable.ordering:
        raise RuleError(
            f"'{value.variable.name}' is {value.variable.ordering}, so it cannot be a var argument"
        )
    if isinstance(value, nodes.Index) and isinstance(value.base.type, Vector):
        raise RuleError("a lane of a vector cannot be a var argument")
    if value.type != parameter.type:
        wanted, found = describe(parameter.type), describe(value.type)
        raise RuleError(f"the var parameter '{parameter.name}' needs exactly {wanted}, not {found}")
    return value


def call(routine: nodes.Routine, arguments: list[Expression], line: int = 0) -> nodes.Call:
    wanted = len(routine.parameters)
    if len(arguments) != wanted:
        plural = "" if wanted == 1 else "s"
        raise RuleError(f"'{routine.name}' takes {wanted} argument{plural}, not {len(arguments)}")
    type = routine.result.type if routine.result else VOID
    assert isinstance(type, Scalar)
    pairs = zip(routine.parameters, arguments, strict=True)
    return nodes.Call(type, routine, [argument(parameter, value, line) for parameter, value in pairs], line)


def condition(expression: Expression, what: str = "a condition") -> Expression:
    if _scalar(expression) is not BOOLEAN:
        raise RuleError(f"{what} must be a boolean, not {describe(expression.type)}")
    return expression


def selector(expression: Expression) -> Expression:
    if _scalar(expression) is FLOAT64:
        raise RuleError("a case selects on an integer or a boolean, not float64")
    return expression


def assign(target: Expression, value: Expression, line: int = 0) -> nodes.Assign:
    return nodes.Assign(place(target), coerce(value, target.type, line), line)


def increment(target: Expression, operator: Operator, amount: Expression, line: int = 0) -> nodes.Increment:
    what = f"an argument of '{'inc' if operator is Operator.ADD else 'dec'}'"
    integer_type(target, what)
    integer_type(amount, what)
    type = common_type(target, amount)
    return nodes.Increment(place(target), operator, coerce(amount, type, line), line)


def for_loop(
    target: Expression,
    first: Expression,
    last: Expression,
    downward: bool,
    body: list[nodes.Statement],
    line: int = 0,
) -> nodes.For:
    if not isinstance(target, nodes.Name):
        raise RuleError("a for loop counts in a whole variable")
    type = integer_type(target, "a for variable")
    if target.variable.ordering:
        raise RuleError(
            f"'{target.variable.name}' is {target.variable.ordering}, so it cannot be a for variable"
        )
    return nodes.For(target, coerce(first, type, line), coerce(last, type, line), downward, body, line)


def read_target(target: Expression) -> Place:
    if not isinstance(target.type, Vector):
        _number(target, "what is read")
    return place(target)


def write_item(value: Expression) -> Expression:
    if not isinstance(value.type, Vector):
        _scalar(value)
    return value


def common_type(left: Expression, right: Expression) -> Scalar:
    """The type in which an operation on two integers is done."""
    first, second = _scalar(left), _scalar(right)
    if isinstance(right, Literal) and first.low <= right.value <= first.high:
        return first
    if isinstance(left, Literal) and second.low <= left.value <= second.high:
        return second
    type = COMMON_TYPE[first, second]
    if type is None:
        raise RuleError(f"no integer type holds both {first.name} and {second.name}; convert one of them")
    return type


def _scalar(expression: Expression) -> Scalar:
    type = expression.type
    if type is VOID:
        raise RuleError("a procedure has no value")
    if not isinstance(type, Scalar):
        raise RuleError(f"expected a number or a boolean, not {describe(type)}")
    return type


def _number(expression: Expression, what: str) -> None:
    if _scalar(expression) is BOOLEAN:
        raise RuleError(f"{what} must be a number, not boolean")


def integer_type(expression: Expression, what: str) -> Scalar:
    type = _scalar(expression)
    if not type.is_integer:
        raise RuleError(f"{what} must be an integer, not {type.name}")
    return type
