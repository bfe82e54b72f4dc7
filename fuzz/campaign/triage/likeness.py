"""When two shrunk programs count as the same."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import TypeGuard

from fuzz.failure import Signature
from fuzz.results.finding import Evidence
from mica.semantics.scopes import Scope
from mica.syntax.lexer import is_name, tokens
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Function, Operator, Storage, Variable
from mica.tree.types import FLOAT64, Scalar

_BUILT_IN = frozenset(Scope().visible)
_BUG = "bug: "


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


def skeleton_of_bug(name: str) -> str:
    """It stands for the shape of every program that shows a bug which its target can name."""
    return _BUG + name


def is_of_bug(skeleton: str | None) -> TypeGuard[str]:
    return skeleton is not None and skeleton.startswith(_BUG)


def finding_key(signature: Signature, evidence: Evidence) -> tuple[str, str]:
    """The same for the failures of one finding. A named bug is one finding whichever way it shows."""
    if is_of_bug(evidence.skeleton):
        return signature.target, evidence.skeleton
    likeness = evidence.skeleton if evidence.constructs is None else evidence.constructs
    return signature.target, f"{signature.family} {likeness}"


_PLAIN_OPERATORS = (Operator.ADD, Operator.WRAPPING_ADD, *nodes.COMPARISONS)
_PLAIN_FUNCTIONS = (Function.ODD, Function.ORD)
_LOOPS = (nodes.For, nodes.While, nodes.Repeat, nodes.Goto)


def constructs_of(program: nodes.Program) -> tuple[str, ...]:
    constructs: set[str] = set()
    declared = [*program.declarations]
    for routine in program.routines:
        declared += *routine.parameters, *routine.declarations
    for variable in declared:
        if isinstance(variable, Variable):
            constructs.update(_of_variable(variable))
    for statement in walk.program_statements(program):
        if isinstance(statement, _LOOPS):
            constructs.add("loop")
        elif isinstance(statement, nodes.Case):
            constructs.add("case")
        for expression in walk.expressions(walk.own_expressions(statement)):
            constructs.update(_of_expression(expression))
    return tuple(sorted(constructs))


def _of_variable(variable: Variable) -> Iterator[str]:
    if variable.ordering:
        yield variable.ordering.value
    if variable.storage is Storage.VAR_PARAMETER:
        yield "var parameter"
    if not isinstance(variable.type, Scalar):
        yield "aggregate"


def _of_expression(expression: Expression) -> Iterator[str]:
    if expression.type is FLOAT64:
        yield "float"
    match expression:
        case nodes.Binary(operator=Operator.DIV | Operator.MOD):
            yield "division"
        # Each comparison has its own rule for NaN.
        case nodes.Binary() if expression.operator not in _PLAIN_OPERATORS or expression.left.type is FLOAT64:
            yield expression.operator.value
        case nodes.Unary() if expression.function not in _PLAIN_FUNCTIONS:
            yield f"unary {expression.function}"
        case nodes.Convert() if expression.style is not nodes.Conversion.IMPLICIT:
            yield "conversion"
