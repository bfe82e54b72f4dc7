"""The typing rules of the bit built-ins and of the operations on vectors, as constructors of nodes."""

from collections.abc import Sequence

from mica.semantics import rules
from mica.semantics.rules import RuleError
from mica.tree import nodes
from mica.tree.intrinsics import CONSTRUCTORS, COUNTED, Form, Operation
from mica.tree.nodes import Expression, Function, Intrinsic, Operator
from mica.tree.operators import Sort
from mica.tree.types import VECTORS, Array, Scalar, Type, Vector, describe

_OF_FUNCTION = {
    Function.NEGATE: Operation.NEGATE,
    Function.NOT: Operation.NOT,
    Function.ABS: Operation.ABS,
    Function.SQRT: Operation.SQRT,
}


def binary(operator: Operator, left: Expression, right: Expression, line: int = 0) -> Expression:
    """An operator on scalars or on vectors."""
    if isinstance(left.type, Vector) or isinstance(right.type, Vector):
        return intrinsic(Operation(operator), [left, right], line=line)
    return rules.binary(operator, left, right, line)


def unary(function: Function, operand: Expression, line: int = 0) -> Expression:
    """A function of a scalar or of a vector."""
    if isinstance(operand.type, Vector) and function in _OF_FUNCTION:
        return intrinsic(_OF_FUNCTION[function], [operand], line=line)
    return rules.unary(function, operand, line)


def construct(type: Vector, arguments: Sequence[Expression], line: int = 0) -> Intrinsic:
    """`type(arguments)`: a vector converted, one scalar in every lane, or a scalar for each lane."""
    if len(arguments) == 1 and isinstance(source := arguments[0].type, Vector):
        if source.length != type.length:
            raise RuleError(f"cannot convert {source.name} to {type.name}: their numbers of lanes differ")
        return Intrinsic(type, Operation.CONVERT, [*arguments], line=line)
    if len(arguments) not in (1, type.length):
        raise RuleError(f"{type.name} takes 1 or {type.length} arguments, not {len(arguments)}")
    lanes = [rules.coerce(each, type.element, line) for each in arguments]
    return Intrinsic(type, Operation.SPLAT if len(lanes) == 1 else Operation.BUILD, lanes, line=line)


def intrinsic(
    operation: Operation,
    arguments: Sequence[Expression],
    numbers: Sequence[int] = (),
    type: Type | None = None,
    line: int = 0,
) -> Intrinsic:
    """`numbers` are the constants after the arguments. `type` counts only where the text names a type."""
    if operation in CONSTRUCTORS:
        if not isinstance(type, Vector):
            raise RuleError("expected the type of a vector")
        return construct(type, arguments, line)
    if len(arguments) != operation.arity:
        plural = "" if operation.arity == 1 else "s"
        raise RuleError(f"'{operation}' takes {operation.arity} argument{plural}, not {len(arguments)}")
    first = arguments[0]
    result: Scalar | Vector
    if operation is Operation.LOAD:
        result = _loaded(first, arguments[1], numbers)
    elif operation is Operation.REINTERPRET:
        result = _reinterpreted(first.type, type)
    elif operation is Operation.SELECT:
        result, arms = _alike(
            operation, arguments[1:], line, _vector(first, "the mask of 'select'", Sort.INTEGERS)
        )
        arguments = [first, *arms]
    else:
        result, arguments = _alike(operation, arguments, line)
        if operation.form is not Form.BITS:
            result = _result(operation, arguments, numbers)
    return Intrinsic(result, operation, [*arguments], tuple(numbers), line)


def constant_lanes(node: Expression) -> list[nodes.Number] | None:
    """The lanes of a vector that is written with literals alone."""
    if not isinstance(node, Intrinsic) or node.operation not in (Operation.BUILD, Operation.SPLAT):
        return None
    assert isinstance(node.type, Vector)
    lanes = [each.value for each in node.arguments if isinstance(each, nodes.Literal)]
    return lanes * (node.type.length // len(lanes)) if len(lanes) == len(node.arguments) else None


def _alike(
    operation: Operation, operands: Sequence[Expression], line: int, mask: Vector | None = None
) -> tuple[Scalar | Vector, list[Expression]]:
    """Brings the operands to one type. A scalar beside a vector goes into every lane."""
    what = "-" if operation is Operation.NEGATE else operation
    vector = next((each.type for each in operands if isinstance(each.type, Vector)), None)
    if vector is None:
        if operation.form is not Form.BITS:
            raise RuleError(f"'{what}' needs a vector, not {describe(operands[0].type)}")
        type, *_ = [rules.integer_type(each, f"an argument of '{what}'") for each in operands]
        if len(operands) - (operation in COUNTED) == 2:
            type = rules.common_type(operands[0], operands[1])
        return type, [rules.coerce(each, type, line) for each in operands]
    if Sort.of(vector.element) not in operation.takes:
        wraps = f"{what}%" in tuple(Operator)
        raise RuleError(f"'{what}' cannot take {vector.name}" + f"; lanes wrap, so write '{what}%'" * wraps)
    if mask and mask.length != vector.length:
        raise RuleError(f"a mask of {mask.length} lanes cannot select from {vector.name}")
    lanewise = [
        construct(vector, [each], line) if isinstance(each.type, Scalar) else each for each in operands
    ]
    return vector, [rules.coerce(each, vector, line) for each in lanewise]


def _result(operation: Operation, operands: Sequence[Expression], numbers: Sequence[int]) -> Scalar | Vector:
    vector = _vector(operands[0], f"the operand of '{operation}'")
    if operation is Operation.SHUFFLE or operation is Operation.LANE:
        last = len(operands) * vector.length - 1
        if not all(0 <= each <= last for each in numbers):
            raise RuleError(f"the lanes of this '{operation}' are numbered from 0 to {last}")
        if operation is Operation.SHUFFLE:
            return _vector_of(vector.element, len(numbers))
        if len(numbers) != 1:
            raise RuleError("'lane' takes a vector and the number of one lane")
        return vector.element
    if operation is Operation.DIV or operation is Operation.MOD:
        divisors = constant_lanes(operands[1])
        if divisors is None or 0 in divisors or -1 in divisors:
            raise RuleError(
                f"'{operation}' on a vector needs literals that fit its lanes, other than 0 and -1"
            )
    if operation.form is Form.COMPARISON:
        return vector.mask
    return vector.element if operation.form is Form.REDUCTION else vector


def _loaded(array: Expression, index: Expression, numbers: Sequence[int]) -> Vector:
    if type(array.type) is not Array or len(numbers) != 1:
        raise RuleError("'load' takes an array, an index and a number of lanes")
    rules.integer_type(index, "an index")
    vector = _vector_of(array.type.element, numbers[0])
    if vector.length > array.type.length:
        raise RuleError(f"{describe(array.type)} is too short to load {vector.name} from")
    return vector


def _reinterpreted(source: Type, target: Type | None) -> Scalar | Vector:
    for each in source, target:
        lane = each.element if isinstance(each, Vector) else each
        if not (isinstance(lane, Scalar) and lane.is_integer):
            raise RuleError("'reinterpret' works between integers and vectors of integers")
    assert isinstance(target, Scalar | Vector)
    if source.size != target.size:
        raise RuleError(f"cannot reinterpret {describe(source)} as {describe(target)}: their sizes differ")
    if isinstance(source, Scalar) and isinstance(target, Scalar):
        raise RuleError(f"'reinterpret' needs a vector on one side; write {target.name}(...)")
    return target


def _vector(node: Expression, what: str, takes: Sort = Sort.INTEGERS | Sort.FLOATS) -> Vector:
    if not isinstance(node.type, Vector) or Sort.of(node.type.element) not in takes:
        wanted = "a vector of integers" if takes is Sort.INTEGERS else "a vector"
        raise RuleError(f"{what} must be {wanted}, not {describe(node.type)}")
    return node.type


def _vector_of(element: Type, lanes: int) -> Vector:
    if (element, lanes) not in VECTORS:
        raise RuleError(f"there is no vector of {lanes} lanes of {describe(element)}")
    return VECTORS[element, lanes]
