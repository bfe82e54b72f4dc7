"""The state of the procedure that holds one nest, and the methods by which productions call each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod

from fuzz.edit.build import assign, binary, expression, invoke, scalar_type, to, write_spaced
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.core.loops import Form
from fuzz.generate.core.scope import Callee, Purity, Scope
from fuzz.generate.nests.data import Data
from fuzz.generate.nests.memory import Memory
from fuzz.generate.nests.subscripts import Bounded
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import COMPARISONS, Expression, Number, Operator, Statement, Storage, Variable
from mica.tree.operators import ON_BOOLEANS
from mica.tree.types import FLOAT64, Scalar, Type


@dataclass(slots=True, eq=False)
class Loop:
    """A loop whose body is being written."""

    counter: Bounded
    rounds: int
    """The greatest number of rounds that it makes on any input."""
    stride: int
    """The factor that its counter has in many subscripts."""
    form: Form
    before: list[Statement] = field(default_factory=list)
    """Statements that the body needs before the loop begins."""
    after: list[Statement] = field(default_factory=list)
    done: nodes.Label | None = None
    """The label after it, if a `goto` leaves it."""


class Nest(Builder):
    def __init__(self, data: Data) -> None:
        super().__init__(data.choices, data.swarm, outer=data)
        self.data = data
        self.routine = nodes.Routine(self.fresh_name("nest"), [], None)
        self.scope = Scope(self.routine.declarations, Callee(self.routine, Purity.ANY), Purity.ANY)
        self.arguments: list[Expression] = []
        self.results: list[Variable] = []
        """The variables that it prints at its end."""
        self.type = self.scalar_type()
        """The type of most of the nest's values."""
        self.loops: list[Loop] = []
        self.start: list[Statement] = []
        """Statements that give its variables their first values."""
        self.pending: list[Statement] = []
        """Statements that the expressions of the current one need before it."""
        self.values: list[Variable] = []
        """Locals that hold something that the current round may use."""
        self.lanes = 1
        """How many times the current statement will stand in a group of similar ones."""
        self.branches = 0
        """How many conditions the current statement stands under."""
        self.room = self.pick((1, 1, 1, 2, 2, 2, 3))
        self._mixes_percent = self.pick((0, 0, 15, 50))
        self._wraps = self.chance(20)
        self._passes_inputs = self.chance(70)
        self._passed: dict[Variable, Variable] = {}
        self._invariants: list[Variable] = []
        self.memory = Memory(self)

    @property
    def rounds(self) -> int:
        """The most times that the current statement runs."""
        return self.lanes * prod(loop.rounds for loop in self.loops)

    def local(self, type: Type, prefix: str) -> Variable:
        return self.declare(type, prefix, hidden=True)

    def parameter(self, argument: Expression, storage: Storage = Storage.VALUE_PARAMETER) -> Variable:
        variable = Variable(self.fresh_name("p"), argument.type, storage)
        self.routine.parameters.append(variable)
        self.arguments.append(argument)
        return variable

    def finish(self, body: list[Statement]) -> Statement:
        """Declares the procedure, and returns its call."""
        printed = [write_spaced([rules.name(each) for each in self.results])] if self.results else []
        self.routine.body = [*body, *printed]
        self.outermost.append(self.routine)
        return invoke(self.routine, self.arguments)

    # Values

    def scalar_type(self) -> Scalar:
        return FLOAT64 if "floats" in self.features and self.chance(20) else self.integer_type()

    def any_type(self) -> Scalar:
        return self.scalar_type() if self.chance(self._mixes_percent) else self.type

    def usual_integer(self) -> Scalar:
        type = self.any_type()
        return type if type.is_integer else self.integer_type()

    def element(self, type: Scalar) -> Expression:
        """An expression of exactly the type, and no literal. Most differ from round to round."""
        self.room -= 1
        leaf = self.room < 0
        own = self.any_type() if self.chance(self._mixes_percent // 2) else type
        own = own if own.is_integer or not type.is_integer else type
        built = self.expand(Symbol.ELEMENT if own.is_integer else Symbol.FLOAT_ELEMENT, leaf, own)
        self.room += 1
        return to(type, built)

    def operand(self, type: Scalar) -> Expression:
        """A second operand, which may also be the same in every round."""
        if self.chance(65):
            return self.element(type)
        return self.invariant(type) if self.chance(40) else expression(self.constant(type))

    def constant(self, type: Scalar) -> Number:
        """A constant that is seldom zero and never a huge float, which would hide the other operand."""
        numbers = self.numbers
        return (
            numbers.plain_float()
            if type is FLOAT64
            else numbers.integer(type, 30) or numbers.integer(type, 30)
        )

    def invariant(self, type: Scalar) -> Expression:
        known = [each for each in self._invariants if each.type is type]
        if not known or self.chance(25):
            known = [self.input(type, [self.constant(type) for _ in range(self.data.runs)])]
            self._invariants += known
        return rules.name(self.pick(known))

    def input(self, type: Scalar, values: Sequence[Number]) -> Variable:
        """A variable that has one of the values in each run, so that no optimizer can know it."""
        variable = self.data.input(type, values)
        if self._passes_inputs and variable not in self._passed:
            self._passed[variable] = self.parameter(rules.name(variable))
        return self._passed.get(variable, variable)

    def unknown(self, type: Scalar, low: int, high: int) -> Bounded:
        values = [self.between(low, high) for _ in range(self.data.runs)]
        return Bounded(rules.name(self.input(type, values)), min(values), max(values))

    def arithmetic(self, left: Expression, sign: str, right: Expression) -> Expression:
        """Mostly a checked operation, which is signed arithmetic in C. The dry run mends overflows."""
        wrapping = self._wraps and left.type is not FLOAT64 and Operator(sign).wrapping
        return binary(left, wrapping or sign, right)

    def saved(self, value: Expression) -> Variable:
        """A new local that gets the value before the current statement."""
        variable = self.local(value.type, "t")
        self.pending.append(assign(variable, value))
        return variable

    def condition(self) -> Expression:
        """Mostly tests elements. It may also be the same in every round, or test the counter."""
        kind = self.choices.below(20)
        if kind < 2:
            return binary(self.condition(), self.pick(ON_BOOLEANS), self.condition())
        if kind < 4 and self.loops:
            counter = self.pick(self.loops).counter
            type = scalar_type(counter.model)
            if self.chance(25):
                return binary(
                    binary(counter.value, "and", self.pick((1, 1, 3, 2))), self.pick(("=", "<>")), 0
                )
            point = self.unknown(type, counter.low, counter.high).value if self.chance(50) else None
            return binary(
                counter.value, self.pick(COMPARISONS), point or self.between(counter.low, counter.high)
            )
        type = self.any_type()
        with self.shallow(self.pick((0, 0, 1))):
            left = self.invariant(type) if kind == 4 else self.element(type)
            if kind < 8 and type.is_integer:
                mask = self.pick((1, 1, 2, 3, 4, type.high // 2 + 1))
                return binary(binary(left, "and", mask), self.pick(("=", "<>")), 0)
            return binary(left, self.pick((*COMPARISONS, "<", ">", ">", "<=")), self.operand(type))

    # Statements

    def statement(self, *, leaf: bool = False) -> list[Statement]:
        """Builds a statement. A leaf has no jump and counts no rounds, so it can be copied into a group."""
        outer, self.pending = self.pending, []
        built = self.expand(Symbol.NEST_STATEMENT, leaf or self.lanes > 1 or self.branches > 1)
        built, self.pending = [*self.pending, *built], outer
        self.data.steps += self.rounds * sum(1 for _ in walk.statements(built))
        return list(built)

    def statements(self, count: int) -> list[Statement]:
        return [each for _ in range(count) for each in self.statement()]

    def branch(self, count: int = 1) -> list[Statement]:
        self.branches += 1
        built = self.statements(count)
        self.branches -= 1
        return built

    def carried(self, type: Scalar, first: Expression | Number) -> Variable:
        """A variable that lives from round to round, and is printed at the end."""
        variable = self.data.declare(type, "g", hidden=True) if self.chance(12) else self.local(type, "s")
        self.start.append(assign(variable, first))
        self.results.append(variable)
        return variable
