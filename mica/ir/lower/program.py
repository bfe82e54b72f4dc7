"""Lowering of declarations: variables become slots, and routines functions."""

from collections.abc import Callable

from mica.collector import collector_paused
from mica.ir.lower.builder import Builder
from mica.ir.lower.expressions import Expressions
from mica.ir.lower.statements import Statements
from mica.ir.model import ADDRESS, Function, Module, Parameter, Slot, Value
from mica.limits import deep_recursion
from mica.tree import nodes
from mica.tree.types import VOID, Scalar

# A keyword, so no routine has this name.
_MAIN = "program"


@collector_paused()
def lower(program: nodes.Program) -> Module:
    globals = {
        variable: Slot(variable.name.lower(), variable.type, True, variable.ordering)
        for variable in _variables(program.declarations)
    }
    addresses: dict[nodes.Variable, Value] = dict(globals)
    routines = [*program.routines, nodes.Routine(_MAIN, [], None, [], program.body)]
    functions = {routine: _heading(routine) for routine in routines}
    own = len(routines)

    def function_of(routine: nodes.Routine) -> Function:
        """A routine of the library joins the module at its first call, with a name that no other can have."""
        if routine not in functions:
            routines.append(routine)
            functions[routine] = _heading(routine)
            functions[routine].name += f".{len(routines) - own}"
        return functions[routine]

    with deep_recursion():
        for routine in routines:
            _lower_routine(routine, addresses, function_of)
    ordered = [functions[routine] for routine in (*routines[own:], *routines[:own])]
    return Module(program.name.lower(), list(globals.values()), ordered)


def _variables(declarations: list[nodes.Declaration]) -> list[nodes.Variable]:
    return [declared for declared in declarations if isinstance(declared, nodes.Variable)]


def _heading(routine: nodes.Routine) -> Function:
    result = routine.result.type if routine.result else VOID
    assert isinstance(result, Scalar)
    return Function(routine.name.lower(), [_parameter(variable) for variable in routine.parameters], result)


def _parameter(variable: nodes.Variable) -> Parameter:
    by_value = variable.storage is not nodes.Storage.VAR_PARAMETER
    if by_value and isinstance(variable.type, Scalar):
        return Parameter(variable.name.lower(), variable.type)
    return Parameter(variable.name.lower(), ADDRESS, variable.type, private=by_value)


def _lower_routine(
    routine: nodes.Routine,
    addresses: dict[nodes.Variable, Value],
    function_of: Callable[[nodes.Routine], Function],
) -> None:
    function = function_of(routine)
    builder = Builder(function)
    expressions = Expressions(builder, addresses, function_of)

    def allocate(variable: nodes.Variable, name: str) -> Slot:
        addresses[variable] = slot = Slot(name, variable.type, False)
        function.slots.append(slot)
        return slot

    first_line = routine.body[0].line if routine.body else 0
    for variable, parameter in zip(routine.parameters, function.parameters, strict=True):
        if parameter.type is ADDRESS:
            addresses[variable] = parameter
        else:
            expressions.store(allocate(variable, parameter.name), parameter, first_line)
    for variable in _variables(routine.declarations):
        allocate(variable, variable.name.lower())
    result = None
    if routine.result:
        shadowed = any(slot.name == "result" for slot in function.slots)
        result = allocate(routine.result, "result.0" if shadowed else "result")
    Statements(builder, expressions, result).routine_body(routine.body)
    builder.drop_unreachable()
