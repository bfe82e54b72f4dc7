"""Resumes the builder at a point of an existing program, so that a mutation can generate code there."""

from collections.abc import Sequence

from fuzz.edit.naming import everything_named
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import Numbers, literals_in
from fuzz.generate.core.points import Point as Point
from fuzz.generate.core.profile import Profile
from fuzz.generate.core.scope import Callee, Purity, Scope, parts
from fuzz.generate.core.swarm import draw_swarm
from fuzz.generate.grammar.structure.declarations import read_input_variables
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Declaration, Statement, Storage, Variable
from mica.tree.types import FLOAT64, Array, Scalar, Type

_LOOPS = (nodes.For, nodes.While, nodes.Repeat)
_STATEMENTS = 4
"""The budget for the statements that are nested in a new one."""
_RECENT = 12


class Resumed(Builder):
    """A builder that sees what is in scope at the point. Insert what it builds there, then call `finish`.

    It knows nothing of how the program's loops end or its operations stay in range, so a dry run must follow.
    """

    def __init__(self, choices: Choices, profile: Profile, program: nodes.Program, point: Point) -> None:
        super().__init__(choices, draw_swarm(choices, profile))
        self._program, self._routine = program, point.routine
        self.numbers = Numbers(choices, literals_in(program))
        self.taken_names = {named.name.lower() for named in everything_named(program)}
        self.budget = _STATEMENTS
        if point.routine:
            self.scope = Scope(point.routine.declarations, Callee(point.routine, Purity.ANY), Purity.ANY)
        loops = [each for each in point.around if isinstance(each, _LOOPS)]
        self.scope.loop_depth, self.scope.rounds = len(loops), min(3 ** len(loops), 8)
        self._see(self._visible(), loops)
        own = [type for type in self.scope.readable if isinstance(type, Scalar) and type.is_integer]
        self.integer_types = own or self.integer_types
        if FLOAT64 in self.scope.readable and "floats" not in profile.never:
            self.features |= {"floats"}
        # Duplicates are drawn from the operations nearby.
        nearby = walk.expressions_in(point.body[max(0, point.index - 3) : point.index + 1])
        for node in choices.sample([each for each in nearby if isinstance(each, nodes.Binary)], _RECENT):
            if all(self._can_name(each.type) for each in walk.expressions([node])):
                self.scope.recent.append((node, 1))

    def finish(self, inputs: Sequence[str]) -> tuple[str, ...]:
        """Adds the new globals and functions to the program. Returns the inputs that it now needs."""
        program, reads = self._program, read_input_variables(self)
        at = program.declarations.index(self._routine) if self._routine else len(program.declarations)
        program.declarations[at:at] = sorted(self.outermost, key=lambda each: isinstance(each, nodes.Routine))
        program.body[:0] = reads
        values = [self.inputs.values[walk.root_variable(each)] for read in reads for each in read.targets]
        return tuple(" ".join([*(repr(self.pick(each)) for each in values), text]) for text in inputs)

    def _visible(self) -> list[Declaration]:
        """The declarations that come before the point, but for those that a later one hides."""
        declared, routine = self._program.declarations, self._routine
        if routine:
            own = [*routine.parameters, *filter(None, [routine.result]), *routine.declarations]
            declared = [*declared[: declared.index(routine) + 1], *own]
        return list(
            {each.name.lower(): each for each in declared if not isinstance(each, nodes.Forward)}.values()
        )

    def _can_name(self, type: Type) -> bool:
        """Whether a new variable can have the type. It cannot if it holds a record without a name."""
        if isinstance(type, Array) and type.name is None:
            return self._can_name(type.element)
        return isinstance(type, Scalar) or id(type) in self._named

    def _see(self, visible: list[Declaration], loops: Sequence[Statement]) -> None:
        scope = self.scope
        self._named = {id(each.type) for each in visible if isinstance(each, nodes.TypeName)}
        # A loop would seldom end if new code wrote to the variables in its heading.
        headings = walk.expressions(each for loop in loops for each in walk.own_expressions(loop))
        controlling = {each.variable for each in headings if isinstance(each, nodes.Name)}

        for each in visible:
            if isinstance(each, Variable) and self._can_name(each.type):
                is_own = self._routine is None or each.storage not in (Storage.GLOBAL, Storage.VAR_PARAMETER)
                scope.add(
                    each, writable=each not in controlling, weight=1 + (each.storage is not Storage.GLOBAL)
                )
                self.ordered += [each] * bool(each.ordering)
                scope.own += [each] * (is_own and each not in controlling and not each.ordering)
            elif isinstance(each, nodes.Constant) and rules.named_constant(each).type.size > 1:
                self.constants.append(each)
            elif isinstance(each, nodes.Routine) and each is not self._routine:
                types = [type for parameter in each.parameters for type, _ in parts(parameter.type)]
                if all(map(self._can_name, types)):
                    self.callees.append(Callee(each, Purity.ANY, 3 * len(each.body), called=True))
