"""A kernel: a small routine whose parameters are its inputs, with the declarations that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzz.edit.build import assign, scalar_type, zero
from mica.tree import nodes, walk
from mica.tree.nodes import Statement, Variable
from mica.tree.types import Vector

_PLAIN = (nodes.Assign, nodes.Increment, nodes.If, nodes.Case, nodes.Write)


@dataclass(slots=True, eq=False)
class Part:
    """A few statements without loops or memory, which depend on nothing but the kernel's inputs."""

    statements: list[Statement]
    shape: int | None = None
    """Its number among the expressions of two operators."""


@dataclass(slots=True, eq=False)
class Kernel:
    declarations: list[nodes.Declaration]
    """Its own types, globals and helpers."""
    routine: nodes.Routine
    parts: list[Part] = field(default_factory=list)
    """If there are any, they make up the routine's body, and each may be run alone."""
    most_calls: int | None = None

    @property
    def program(self) -> nodes.Program:
        return nodes.Program("", [*self.declarations, self.routine], [])


def kernel_of(program: nodes.Program) -> Kernel:
    """The kernel that is the program's last routine. If it is simple enough, it has one part."""
    *declarations, routine = program.declarations
    assert isinstance(routine, nodes.Routine)
    # A backend's choices for vectors depend on all else in the routine, so each kernel on them keeps its own.
    has_vectors = any(isinstance(each.type, Vector) for each in (*routine.parameters, *_variables(routine)))
    if (
        declarations
        or has_vectors
        or not all(_is_plain(each, routine) for each in walk.statements(routine.body))
    ):
        return Kernel(declarations, routine)
    # Parts share their locals, so each clears those that it uses.
    routine.body[:0] = [assign(each, zero(scalar_type(each))) for each in _variables(routine)]
    return Kernel([], routine, [Part(routine.body)])


def _variables(routine: nodes.Routine) -> list[Variable]:
    return [each for each in routine.declarations if isinstance(each, Variable)]


def _is_plain(statement: Statement, routine: nodes.Routine) -> bool:
    """Whether it neither jumps nor changes an input, and so leaves the parts after it undisturbed."""
    if isinstance(statement, nodes.Assign | nodes.Increment):
        return walk.root_variable(statement.target) not in routine.parameters
    return isinstance(statement, _PLAIN)


def joined(kernels: Sequence[Kernel]) -> Kernel | None:
    """One kernel with the parts of all these. Variables of one name become one, so the parts share inputs."""
    if len(kernels) < 2:
        return kernels[0] if kernels else None
    parts = [part for kernel in kernels for part in kernel.parts]
    body = [statement for part in parts for statement in part.statements]
    shared: dict[str, Variable] = {}
    for node in walk.expressions_in(body):
        if isinstance(node, nodes.Name):
            node.variable = shared.setdefault(node.variable.name, node.variable)
    inputs = [shared[name] for name in "xyzu" if name in shared]
    routine = nodes.Routine(
        "kernel", inputs, None, [each for each in shared.values() if each not in inputs], body
    )
    return Kernel([], routine, parts)
