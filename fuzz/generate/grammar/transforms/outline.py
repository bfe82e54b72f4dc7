"""Outlining: moves an expression into a new function, and leaves a call in its place."""

from collections.abc import Sequence

from fuzz.edit.build import assign
from fuzz.edit.copying import replace_operands
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Literal, Storage, Variable
from mica.tree.types import Scalar


def outlined(
    b: Builder, value: Expression, first: Sequence[nodes.Assign] = (), *, copies: bool = False
) -> nodes.Call | None:
    """A call of a new function that makes the stores `first`, and returns the value.

    The nodes themselves move into the function. It reaches a variable as a global, or through a parameter
    of either kind; with `copies`, by value where it can. None, with nothing changed, if the nodes need
    something that only this routine can name.
    """
    assert isinstance(value.type, Scalar)
    roots = [*(root for statement in first for root in walk.own_expressions(statement)), value]
    moved = set(walk.expressions(roots))
    stored = {walk.root_variable(node.target) for node in first}
    if not _can_leave(b, moved, stored):
        return None
    b.scope.recent[:] = [entry for entry in b.scope.recent if entry[0] not in moved]
    signature = _Signature(b, stored, copies)
    for store in first:
        signature.adopt_store(store)
    signature.adopt(value)
    routine = new_function(b, signature.parameters, value.type, first, value, by_exit=b.chance(25))
    b.budget -= len(routine.body)
    return rules.call(routine, signature.arguments)


def new_function(
    b: Builder,
    parameters: list[Variable],
    type: Scalar,
    first: Sequence[nodes.Statement],
    value: Expression,
    *,
    by_exit: bool = False,
) -> nodes.Routine:
    """Declares a function that runs the statements `first`, and returns the value as the type."""
    result = Variable("result", type, Storage.RESULT)
    last = nodes.Exit(rules.coerce(value, type)) if by_exit else assign(result, value)
    b.outermost.append(routine := nodes.Routine(b.fresh_name("f"), parameters, result, [], [*first, last]))
    return routine


def _can_leave(b: Builder, moved: set[Expression], stored: set[Variable]) -> bool:
    scope = b.scope
    if "var_parameters" not in b.features and any(each.storage is not Storage.GLOBAL for each in stored):
        return False
    if scope.callee is None:
        return True
    unfinished = [callee.routine for callee in scope.cycle]
    local_types = [each.name for each in scope.declarations if isinstance(each, nodes.TypeName)]
    return not any(
        (isinstance(node, nodes.Call) and node.routine in unfinished)
        or (not isinstance(node.type, Scalar) and node.type.name in local_types)
        for node in moved
    )


class _Signature:
    def __init__(self, b: Builder, stored: set[Variable], copies: bool) -> None:
        self.parameters: list[Variable] = []
        self.arguments: list[Expression] = []
        self._b, self._stored, self._copies = b, stored, copies
        self._inside: dict[Variable, Variable] = {}

    def adopt_store(self, store: nodes.Assign) -> None:
        """The store's target may become a `var` parameter, which then aliases the variable's other name."""
        if "var_parameters" in self._b.features and self._b.chance(60):
            store.target = rules.name(self._parameter(store.target, Storage.VAR_PARAMETER))
        else:
            self.adopt(store.target)
        self.adopt(store.value)

    def adopt(self, node: Expression) -> None:
        """Change the node in place, to name only what the new function can see."""
        if isinstance(node, Literal):
            node.constant = None
        elif isinstance(node, nodes.Name):
            if node.variable not in self._inside:
                self._inside[node.variable] = self._stand_in(node.variable)
            node.variable = self._inside[node.variable]
        else:
            replace_operands(node, self._operand)

    def _operand(self, node: Expression) -> Expression:
        """Calls, and some other operations, stay in the caller and are passed as arguments."""
        implicit = isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT
        computed = isinstance(node, nodes.Binary | nodes.Unary | nodes.Convert) and not implicit
        if isinstance(node, nodes.Call) or (computed and self._b.chance(25)):
            return rules.name(self._parameter(node, Storage.VALUE_PARAMETER))
        self.adopt(node)
        return node

    def _stand_in(self, variable: Variable) -> Variable:
        b = self._b
        by_reference = "var_parameters" in b.features
        if self._copies and not variable.ordering and variable not in self._stored:
            return self._parameter(rules.name(variable), Storage.VALUE_PARAMETER)
        if variable.storage is Storage.GLOBAL:
            only_way = variable.ordering or (variable in self._stored and not by_reference)
            if only_way or b.chance(45 if isinstance(variable.type, Scalar) else 35):
                return variable
        if by_reference and (variable in self._stored or b.chance(25)):
            return self._parameter(rules.name(variable), Storage.VAR_PARAMETER)
        return self._parameter(rules.name(variable), Storage.VALUE_PARAMETER)

    def _parameter(self, argument: Expression, storage: Storage) -> Variable:
        self.parameters.append(Variable(self._b.fresh_name("p"), argument.type, storage))
        self.arguments.append(argument)
        return self.parameters[-1]
