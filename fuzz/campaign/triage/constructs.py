"""Describes a shrunk program by what it still holds, which is what its failure needs."""

import math
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b

from mica.semantics.scopes import Scope
from mica.syntax.lexer import is_name, tokens
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Statement, Storage, Variable
from mica.tree.types import FLOAT64, Scalar, Vector

_BUILT_IN = frozenset(Scope().visible)
_LOOPS = (nodes.For, nodes.While, nodes.Repeat, nodes.Goto)
_PLAIN_STATEMENTS = (nodes.Read, nodes.Write, nodes.Assign, nodes.Invoke, nodes.Mark)


@lru_cache(4096)
def skeleton_of(text: str) -> str:
    """A digest of the tokens, without the spelling of declared names or the values of literals.

    Types, operators and the places where one name recurs all count.
    """
    names: dict[str, int] = {}
    skeleton = []
    for token in tokens(text):
        word = token.text.lower()
        if word in ("true", "false") or word[0] in "0123456789$'":
            word = "literal"
        elif is_name(word) and word not in _BUILT_IN:
            word = f"name{names.setdefault(word, len(names))}"
        skeleton.append(word)
    return blake2b(ascii(skeleton).encode(), digest_size=12).hexdigest()


def constructs_of(program: nodes.Program) -> set[str]:
    """Names the parts of the language that a program uses, such as `loop`, `float` or an operator."""
    declared = {name for variable in _variables(program) for name in _of_variable(variable)}
    return declared.union(*map(constructs_in, walk.program_statements(program)))


def constructs_in(statement: Statement) -> set[str]:
    """The constructs of one statement, without those of the statements inside it."""
    expressions = walk.expressions(walk.own_expressions(statement))
    constructs = {name for expression in expressions for name in _of_expression(expression)}
    if isinstance(statement, _LOOPS):
        constructs.add("loop")
    elif isinstance(statement, nodes.Case):
        constructs.add("case")
    return constructs


def details_of(program: nodes.Program) -> set[str]:
    """Names each operation with its operands, as in `int32 div int32 -1`, and each kind of control flow."""
    details: set[str] = set()
    for statement in walk.program_statements(program):
        details.update(_control_flow(statement))
        for expression in walk.expressions(walk.own_expressions(statement)):
            match expression:
                case nodes.Binary(operator=operator, left=left, right=right):
                    details.add(f"{_operand(left)} {operator} {_operand(right)}")
                case nodes.Unary(function=function, operand=operand):
                    details.add(f"{function} {_operand(operand)}")
                case nodes.Convert(type=type, style=style, operand=operand):
                    details.add(f"{_operand(operand)} to {type} ({style.value})")
                case nodes.Intrinsic(operation=operation, arguments=[first, *_]):
                    details.add(f"{operation} of {first.type.name} to {expression.type}")
                case nodes.Index(index=index):
                    where = "a literal" if isinstance(index, nodes.Literal) else index.type
                    details.add(f"{walk.root_variable(expression).storage.value} element at {where}")
                case nodes.Member():
                    details.add(f"{walk.root_variable(expression).storage.value} field")
    return details


def _control_flow(statement: Statement) -> Iterator[str]:
    if isinstance(statement, nodes.For):
        yield f"for {statement.target.type} {'downto' if statement.downward else 'to'}"
    elif isinstance(statement, nodes.Case):
        yield f"case {_operand(statement.selector)}"
    elif not isinstance(statement, _PLAIN_STATEMENTS):
        yield type(statement).__name__.lower()


def _operand(expression: Expression) -> str:
    """Describes an operand by its type. A literal also gets a class, such as "power of two".

    Compilers have separate rules for such constants, and so separate bugs.
    """
    if not isinstance(expression, nodes.Literal):
        return str(expression.type)
    value = expression.value
    if value in (-1, 0, 1) or not math.isfinite(value):
        return f"{expression.type} {value}"
    size = "power of two" if abs(math.frexp(value)[0]) == 0.5 and abs(value) < 2**53 else "constant"
    return f"{expression.type} {'negative ' * (value < 0)}{'wide ' * (abs(value) >= 2**31)}{size}"


def _variables(program: nodes.Program) -> Iterator[Variable]:
    declared = [*program.declarations]
    for routine in program.routines:
        declared += *routine.parameters, *routine.declarations
    return (each for each in declared if isinstance(each, Variable))


def _of_variable(variable: Variable) -> Iterator[str]:
    if variable.ordering:
        yield variable.ordering.value
    if variable.storage is Storage.VAR_PARAMETER:
        yield "var parameter"
    if not isinstance(variable.type, Scalar):
        yield "vector" if isinstance(variable.type, Vector) else "aggregate"


def _of_expression(expression: Expression) -> Iterator[str]:
    if expression.type is FLOAT64:
        yield "float"
    match expression:
        case nodes.Name(variable=variable):
            yield from _of_variable(variable)
        case nodes.Call():
            yield "call"
        case nodes.Intrinsic(operation=operation):
            # A scalar beside a vector is always in a splat, which tells no bug from another.
            yield from ["vector"] * isinstance(expression.type, Vector)
            yield from [operation.value] * (operation is not nodes.Operation.SPLAT)
        case nodes.Binary(operator=operator):
            yield operator.value
        case nodes.Unary(function=function):
            yield f"unary {function}"
        case nodes.Convert() if expression.style is not nodes.Conversion.IMPLICIT:
            yield "conversion"
