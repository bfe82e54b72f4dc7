"""The state of the program that is being generated, and the methods by which productions call each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fuzz.edit.build import assign, fits, mix, to, write_spaced
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.features import allows
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.core.notes import InputPlan, Notes
from fuzz.generate.core.numbers import Numbers
from fuzz.generate.core.scope import Callee, Part, Path, Purity, Scope
from fuzz.generate.core.swarm import Swarm
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import (
    Expression,
    Function,
    Literal,
    Number,
    Operator,
    Place,
    Statement,
    Storage,
    Variable,
)
from mica.tree.operators import ON_BOOLEANS, ON_FLOATS, ON_INTEGERS, Sort
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, Array, Scalar, Type

_TRIES = 7
_MAX_NESTING = 3
_LAST_NESTING = 5
"""Even leaf productions may have small bodies. Deeper than this only fallbacks are used, which have none."""
_RECENT = 12


class Builder:
    """Each production gets a builder, and asks it for choices, numbers, names and smaller constructs.

    The grammar uses this class as it is. Kernels, nests and mutations add to it what only they need.
    """

    def __init__(self, choices: Choices, swarm: Swarm, outer: "Builder | None" = None) -> None:
        """With `outer`, it builds another routine of the program that `outer` is building."""
        self.choices, self.swarm = choices, swarm
        self.chance, self.pick, self.between = choices.chance, choices.pick, choices.between
        self.features = swarm.features
        self.integer_types = swarm.integer_types
        self.numbers: Numbers = outer.numbers if outer else Numbers(choices)
        self.used: Counter[str] = outer.used if outer else Counter()
        self.scope = Scope([], None, Purity.ANY)
        self.outermost: list[nodes.Declaration] = outer.outermost if outer else self.scope.declarations
        """The program's own declarations, whichever routine is being written."""
        self.constants: list[nodes.Constant] = []
        self.callees: list[Callee] = []
        self.notes = Notes()
        self.inputs = InputPlan()
        self.wants_traps = False
        """If true, checked operations get operands just outside their limit; if false, just inside."""
        self.changed: set[Variable] = set()
        """The variables that some statement writes, after their first values."""
        self.ordered: list[Variable] = []
        """The volatile and atomic variables."""
        self.budget = 0
        """How many statements the current routine still needs."""
        self.room = choices.pick((1, 2, 2, 2))
        """How much deeper the current expression may nest."""
        self.taken_names: set[str] = set()
        """Names that `fresh_name` must not give, in lower case."""
        self._nesting = 0
        self._names: Counter[str] = outer._names if outer else Counter()

    def expand(self, symbol: Symbol, leaf: bool, *arguments: object) -> Any:
        """Builds the symbol with a production drawn by weight. If several decline, its fallback does."""
        table = self.swarm.table(self.choices, symbol, leaf)
        for _ in range(_TRIES if table.sums[-1] and self._nesting <= _LAST_NESTING else 0):
            production = table.draw(self.choices)
            built = production.build(self, *arguments)
            if built is not None:
                break
        else:
            production = table.productions[0]
            built = production.build(self, *arguments)
        self.used[production.name] += 1
        return built

    # Expressions

    def _expression(self, symbol: Symbol, *arguments: object) -> Expression:
        scope = self.scope
        cost = scope.cost
        self.room -= 1
        built: Expression = self.expand(symbol, self.room < 0, *arguments)
        self.room += 1
        if type(built) not in (Literal, nodes.Name):
            scope.recent.append((built, (scope.cost - cost) // scope.rounds))
            del scope.recent[:-_RECENT]
        return built

    def integer(self, type: Scalar | None = None) -> Expression:
        """An expression of this integer type, or of a narrower one whose values all fit."""
        type = type or self.integer_type()
        built = self._expression(Symbol.INTEGER, type)
        return built if fits(built, type) else to(type, built)

    def real(self) -> Expression:
        return self._expression(Symbol.FLOAT)

    def condition(self) -> Expression:
        return self._expression(Symbol.BOOLEAN)

    def ranged(self, low: int, high: int) -> Expression:
        return self._expression(Symbol.RANGED, low, high)

    def trap_expression(self) -> Expression:
        built = self._expression(Symbol.TRAP_EXPRESSION)
        self.notes.meant_to_trap.add(built)
        return built

    def value(self, type: Type) -> Expression:
        """An expression that may be assigned to the type. The conversion may trap."""
        if type is FLOAT64:
            return self.real()
        if type is BOOLEAN:
            return self.condition()
        if isinstance(type, Scalar):
            return self.integer() if self.chance(12) else self.integer(type)
        return self.place(type) or rules.name(self.declare(type))

    def operation(self, type: Scalar) -> Expression:
        """A value that is neither a literal nor a variable, if a few tries give one."""
        for _ in range(_TRIES):
            built = self.value(type)
            if not isinstance(rules.as_written(built), Literal | Place):
                break
        return built

    @contextmanager
    def shallow(self, room: int = 0) -> Iterator[None]:
        """Expressions built inside nest at most this deep."""
        before, self.room = self.room, min(room, self.room)
        yield
        self.room = before

    def integer_type(self) -> Scalar:
        return self.pick(INTEGERS) if self.chance(5) else self.pick(self.integer_types)

    def scalar_type(self) -> Scalar:
        if "floats" in self.features and self.chance(25):
            return FLOAT64
        return BOOLEAN if self.chance(7) else self.integer_type()

    def operators(self, type: Scalar) -> list[Operator]:
        """The operators that take two values of the type and give a third, as far as the features allow."""
        every = ON_FLOATS if type is FLOAT64 else ON_BOOLEANS if type is BOOLEAN else ON_INTEGERS
        return [each for each in every if allows(self.features, each)]

    def functions(self, type: Scalar, result: Sort | None = None) -> list[Function]:
        """The functions that take the type and keep it, or that turn it into a value of the sort `result`."""
        return [each for each in Function if Sort.of(type) in each.takes and each.gives is result]

    # Places

    def place(self, type: Type, *, writable: bool = False) -> Place | None:
        candidates = (self.scope.writable if writable else self.scope.readable).get(type)
        return self.reach(self.pick(candidates)) if candidates else None

    def reach(self, part: Part) -> Place:
        return self.follow(rules.name(part[0]), part[1])

    def follow(self, place: Place, path: Path) -> Place:
        for step in path:
            if isinstance(step, Array):
                place = rules.index(place, self.index(step))
            else:
                place = nodes.Member(step.type, place, step)
        return place

    def index(self, array: Array) -> Expression:
        with self.shallow(1):
            if self.room >= 0 and self.chance(10):
                return self.integer()
            return self.ranged(array.low, array.high)

    def target(self, type: Type | None = None) -> Place:
        """A place that is about to be written."""
        type = type or self.scalar_type()
        return self.written(self.place(type, writable=True) or rules.name(self.declare(type)))

    def written(self, place: Place) -> Place:
        self.scope.unobserved[root := walk.root_variable(place)] = None
        self.changed.add(root)
        return place

    def declare(self, type: Type, prefix: str = "v", *, hidden: bool = False) -> Variable:
        """A new variable of the current scope. No other production touches a hidden one."""
        scope = self.scope
        variable = Variable(self.fresh_name(prefix), type, Storage.LOCAL if scope.callee else Storage.GLOBAL)
        scope.declarations.append(variable)
        if not hidden:
            scope.add(variable)
            scope.own.append(variable)
        return variable

    def _hidden_global(self, type: Type, prefix: str) -> Variable:
        variable = Variable(self.fresh_name(prefix), type, Storage.GLOBAL)
        self.outermost.append(variable)
        return variable

    def from_input(self, type: Type, values: Sequence[Number]) -> nodes.Name:
        """A new global that the input sets to one of the values, so that no optimizer can know it."""
        variable = self._hidden_global(type, "e")
        self.inputs.variables.append(variable)
        self.inputs.values[variable] = values
        return rules.name(variable)

    @contextmanager
    def counter(self, type: Scalar, prefix: str = "i") -> Iterator[Variable]:
        """Lends a variable that only the loop being built may write. Later loops may borrow it again."""
        idle = self.scope.idle_counters.setdefault(prefix, [])
        counter = next((variable for variable in idle if variable.type is type), None)
        if counter:
            idle.remove(counter)
        counter = counter or self.declare(type, prefix, hidden=True)
        yield counter
        idle.append(counter)

    def fresh_name(self, prefix: str) -> str:
        while True:
            self._names[prefix] += 1
            if (name := f"{prefix}{self._names[prefix]}").lower() not in self.taken_names:
                return name

    def label(self) -> nodes.Label:
        return nodes.Label(self.fresh_name("l"))

    # Statements

    def statement(self) -> list[Statement]:
        """Builds one production's statements, and takes the outermost of them off the budget."""
        leaf = self._nesting >= _MAX_NESTING or self.budget < 2
        built: list[Statement] = self.expand(Symbol.STATEMENT, leaf)
        self.budget -= len(built)
        self.scope.cost += len(built) * self.scope.rounds
        return built

    def statements(self, count: int) -> list[Statement]:
        """The body of a routine, with about this many statements."""
        self.budget = count
        body: list[Statement] = []
        while self.budget > 0:
            body += self.statement()
        return body

    def body(self, most: int = 3) -> list[Statement]:
        """The body of a branch or a loop."""
        self._nesting += 1
        body = self.statement()
        for _ in range(self.choices.below(most)):
            if self.budget > 0:
                body += self.statement()
        self._nesting -= 1
        return body

    def pay_for(self, built: list[Statement], budget: int) -> list[Statement]:
        """Resets the budget to `budget`, less the statements that are nested in `built`."""
        self.budget = budget - sum(1 for _ in walk.statements(built)) + len(built)
        return built

    def use_all(self, values: Sequence[Expression]) -> list[Statement]:
        if self.scope.effects is not Purity.ANY:
            return [self.use(value) for value in values]
        return [write_spaced(values)]

    def use(self, value: Expression) -> Statement:
        """A statement through which the value reaches the output."""
        if self.scope.effects is Purity.ANY and self.chance(75):
            return nodes.Write([value])
        assert isinstance(value.type, Scalar)
        type = value.type
        if type.is_integer and type not in self.scope.writable:
            type = self.pick(self.integer_types)
            value = to(type, value)
        own = [variable for variable in self.scope.own if variable.type is type]
        variable = self.pick(own) if own else self.declare(type)
        return assign(self.written(rules.name(variable)), mix(rules.name(variable), value))
