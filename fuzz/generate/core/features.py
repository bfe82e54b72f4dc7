"""The features by which a profile or a target says what programs may hold, and how to find them in a tree."""

from mica.tree import nodes, walk
from mica.tree.intrinsics import Form
from mica.tree.nodes import Function, Storage, Variable
from mica.tree.operators import Family
from mica.tree.types import FLOAT64, VECTORS, Array, Record, Vector, contained_types

FEATURES = {
    "floats": "float64 variables and arithmetic",
    "arrays": "arrays",
    "records": "records",
    "routines": "procedures and functions",
    "recursion": "recursive and forward routines",
    "var_parameters": "parameters by reference, which may alias",
    "volatile": "volatile variables",
    "atomic": "atomic variables",
    "loops": "for, while and repeat",
    "case": "case statements",
    "goto": "labels and goto, and so irreducible loops",
    "division": "div and mod",
    "shifts": "shl and shr",
    "random": "the random function",
    "bit_built_ins": "popcount, rotl, min and the other built-in functions on bits",
    "vectors": "vectors, and programs of kernels that work on them",
    "wide_vectors": "vectors of more than 128 bits",
    "constants": "named constants",
    "duplicates": "repeated and nearly repeated expressions",
    "pressure": "many values alive at once",
    "traps": "runs that end in a trap",
    "kernels": "programs of small kernels, each run on many inputs",
    "nests": "programs of loops for vectorizers, and of signed arithmetic close to overflow",
    "large_arrays": "arrays of more than a few dozen elements, in programs of nests",
    "pass_orders": "a random order of Mica's passes besides the levels",
    "layout": "unusual layout, comments and letter case",
    "damage": "damaged copies of the text, for the front end",
}
NARROW_VECTOR_BYTES = 16
_FEATURE_OF: dict[object, str] = {
    Family.DIVISION: "division",
    Family.SHIFT: "shifts",
    Function.RANDOM: "random",
    Storage.VAR_PARAMETER: "var_parameters",
    nodes.Ordering.VOLATILE: "volatile",
    nodes.Ordering.ATOMIC: "atomic",
    nodes.For: "loops",
    nodes.While: "loops",
    nodes.Repeat: "loops",
    nodes.Case: "case",
    nodes.Goto: "goto",
    nodes.Call: "routines",
    nodes.Constant: "constants",
    nodes.Forward: "recursion",
    Form.BITS: "bit_built_ins",
    Vector: "vectors",
    Array: "arrays",
    Record: "records",
    FLOAT64: "floats",
    **{each: "wide_vectors" for each in VECTORS.values() if each.size > NARROW_VECTOR_BYTES},
}


def allows(features: frozenset[str], operator: nodes.Operator) -> bool:
    return operator.family not in _FEATURE_OF or _FEATURE_OF[operator.family] in features


def features_in(program: nodes.Program, *, declared: bool = False) -> set[str]:
    """The features that the program's statements use; with `declared`, also those of its declarations."""
    signs: set[object] = {type(each) for each in walk.program_statements(program)}
    types, variables, finished = set(), set(), set()
    owners: list[nodes.Routine | nodes.Program] = [*program.routines, program]
    for routine in owners:
        for node in walk.expressions_in(routine.body):
            types.add(node.type)
            match node:
                case nodes.Name():
                    variables.add(node.variable)
                case nodes.Binary():
                    signs.add(node.operator.family)
                case nodes.Unary():
                    signs.add(node.function)
                case nodes.Intrinsic():
                    signs.add(node.operation.form)
                    signs.update([nodes.Operator(node.operation).family] if node.operation.is_infix else [])
                case nodes.Call():
                    signs |= {nodes.Call, *(each.storage for each in node.routine.parameters)}
                    signs |= set() if node.routine in finished else {nodes.Forward}
        finished.add(routine)
        if declared:
            own = [*routine.declarations, *(routine.parameters if isinstance(routine, nodes.Routine) else ())]
            signs.update(map(type, own))
            variables.update(each for each in own if isinstance(each, Variable))
            types.update(each.type for each in own if isinstance(each, Variable | nodes.TypeName))
    signs.update(sign for each in variables for sign in (each.ordering, each.storage))
    signs.update(sign for whole in types for each in contained_types(whole) for sign in (each, type(each)))
    return {_FEATURE_OF[sign] for sign in signs if sign in _FEATURE_OF}
