"""Finds which of the generator's features a program has, to keep it from a compiler that lacks one."""

from fuzz.emit.usage import nested_types
from fuzz.subject import Subject
from mica.tree import nodes, walk
from mica.tree.nodes import Function, Operator, Storage, Variable
from mica.tree.types import FLOAT64, Array, Record

_OF_CLASS: dict[type, str] = {
    nodes.For: "loops",
    nodes.While: "loops",
    nodes.Repeat: "loops",
    nodes.Case: "case",
    nodes.Goto: "goto",
    nodes.Call: "routines",
    Array: "arrays",
    Record: "records",
}
_OF_OPERATOR = {
    Operator.DIV: "division",
    Operator.MOD: "division",
    Operator.SHL: "shifts",
    Operator.SHR: "shifts",
}


def features_of(subject: Subject) -> set[str]:
    """Gives only the features that can be seen in an emitted program."""
    return set().union(*map(_features_of_program, subject.programs))


def _features_of_program(subject: Subject) -> set[str]:
    assert subject.program is not None
    bodies = [*(routine.body for routine in subject.program.routines), subject.program.body]
    statements = walk.program_statements(subject.program)
    parts = [part for body in bodies for part in walk.expressions_in(body)]
    types = {each for outer in {part.type for part in parts} for each in nested_types(outer)}
    found = {_OF_CLASS.get(type(each)) for each in (*statements, *parts, *types)}
    if FLOAT64 in types:
        found.add("floats")
    for part in parts:
        match part:
            case nodes.Name(variable=Variable(ordering=ordering)) if ordering:
                found.add(ordering.value)
            case nodes.Call() if any(
                each.storage is Storage.VAR_PARAMETER for each in part.routine.parameters
            ):
                found.add("var_parameters")
            case nodes.Binary():
                found.add(_OF_OPERATOR.get(part.operator))
            case nodes.Unary(function=Function.RANDOM):
                found.add("random")
    if _calls_ahead(subject.program):
        found.add("recursion")
    if any(subject.outcomes[index].trap for index in subject.conclusive):
        found.add("traps")
    return {feature for feature in found if feature}


def _calls_ahead(program: nodes.Program) -> bool:
    """Whether a routine calls itself, or one whose body comes later."""
    finished: set[nodes.Routine] = set()
    for routine in program.routines:
        parts = walk.expressions_in(routine.body)
        if any(isinstance(part, nodes.Call) and part.routine not in finished for part in parts):
            return True
        finished.add(routine)
    return False
