"""What is true in the runs of a flat program, and so of the code that is printed from it.

The reference has already seen the values of the source's expressions, so `values` and `operands` cost little.
Every other question takes one more run of the flat program, which also shows its stores.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Any, TypeAlias

from fuzz.edit.build import scalar_type
from fuzz.emit.aliasing import Holder, holder_of
from fuzz.emit.flat import Count, Define, FlatProgram, Trap
from fuzz.emit.flat_run import flat_run
from fuzz.subject import FUZZING_STEPS
from mica.reference.arithmetic import EXACT, WRAPPING, wrap
from mica.reference.hooks import Proceed
from mica.reference.interpreter import Execution
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Name, Number, Operator, Statement, Variable
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import FLOAT64

Range: TypeAlias = tuple[int, int]
Probes: TypeAlias = Mapping[Statement, Sequence[Name]]
"""The integer variables whose values are wanted as each statement begins."""

_MOST_GUESSED_PAIRS = 1000
_SINGLE = struct.Struct("f")
_SMALLEST_SINGLE = 2.0**-126
_LARGEST_SINGLE = (2 - 2**-23) * 2**127


def is_single(value: float) -> bool:
    """Whether C's `float` has this value. Subnormals do not count, since 32-bit Arm's vectors flush them."""
    if not math.isfinite(value):
        return True
    is_normal = value == 0 or _SMALLEST_SINGLE <= abs(value) <= _LARGEST_SINGLE
    return is_normal and _SINGLE.unpack(_SINGLE.pack(value))[0] == value


@dataclass(slots=True)
class _Seen:
    """Each table is a set of values, so that noting one again is cheap."""

    exact: set[nodes.Binary]
    """The watched operations that have not yet wrapped, or left the values of `float`."""
    executed: set[Statement] = field(default_factory=set)
    stored: dict[Holder, set[Any]] = field(default_factory=dict)
    before: dict[tuple[Statement, Variable], set[int]] = field(default_factory=dict)
    bounds: dict[Count, set[Range]] = field(default_factory=dict)


class Facts:
    """The runs are made at the first question. If they are too long to repeat, nothing is known."""

    def __init__(self, program: FlatProgram, probes: Probes, *, stores: bool) -> None:
        """Only with `stores` can it be asked what variables hold."""
        self._program, self._probes, self._stores = program, probes, stores
        self._values: dict[Expression, Set[Any]] = {}
        self._observed = [run.values for run in program.executions]

    def values(self, node: Expression) -> Set[Any] | None:
        """Every value that a scalar expression takes, and perhaps more. None if they are not known."""
        if isinstance(node, Literal):
            return {node.value}
        origin = self._origin(node)
        if origin is None:
            definition = self._definitions.get(node.variable) if isinstance(node, Name) else None
            return self.values(definition) if definition else None
        if origin not in self._values:
            self._values[origin] = set[Any]().union(*(run[origin] for run in self._runs_with[origin]))
        return self._values[origin]

    def operands(self, node: nodes.Binary) -> Set[tuple[Any, ...]] | None:
        """Every pair of operands, and perhaps more, for an operation that always evaluates both."""
        if isinstance(self._origin(node), nodes.Binary) and (pairs := self.arguments(node)) is not None:
            return pairs
        left, right = self.values(node.left), self.values(node.right)
        if left is None or right is None or node.operator in (*DIVISIONS, *SHIFTS):
            return None
        return set(product(left, right)) if len(left) * len(right) <= _MOST_GUESSED_PAIRS else None

    def arguments(self, node: nodes.Binary | nodes.Intrinsic) -> Set[tuple[Any, ...]] | None:
        """The operands of each evaluation of the source's operation. A vector is a tuple of its lanes."""
        origin = self._origin(node)
        if not isinstance(origin, nodes.Binary | nodes.Intrinsic):
            return None
        operands = walk.operands(origin)
        # A recursive call in a later operand would put the lists of values out of step.
        if any(isinstance(part, nodes.Call) for part in walk.expressions(operands[1:])):
            return None
        rows: set[tuple[Any, ...]] = set()
        for run in self._runs_with[origin]:
            # An operation that traps has no value, and the flat program does not reach it.
            rows.update(islice(zip(*map(run.__getitem__, operands), strict=False), len(run[origin])))
        return rows

    def _origin(self, node: Expression) -> Expression | None:
        """A long run keeps no values."""
        return self._program.origins.get(node) if self._has_values else None

    @cached_property
    def _runs_with(self) -> defaultdict[Expression, list[dict[Expression, list[Any]]]]:
        """The runs that evaluate each expression. Most runs of a program of kernels reach few of them."""
        found = defaultdict(list)
        for run in self._observed:
            for node in run:
                found[node].append(run)
        return found

    @cached_property
    def _has_values(self) -> bool:
        return all(self._observed)

    @cached_property
    def _definitions(self) -> dict[Variable, Expression]:
        """The value of each temporary that is assigned only once."""
        assignments = [each for each in self._statements if isinstance(each, nodes.Assign)]
        changed = {walk.root_variable(each.target) for each in assignments if not isinstance(each, Define)}
        pairs = ((walk.root_variable(each.target), each.value) for each in assignments)
        return {variable: value for variable, value in pairs if variable not in changed}

    def is_exact(self, node: nodes.Binary) -> bool:
        """Whether a wrapping operation never wraps, or one on floats has only values of `float`."""
        return self._seen is not None and node in self._seen.exact

    def never_runs(self, statement: Statement) -> bool:
        return (
            self._seen is not None and statement not in self._seen.executed and statement in self._statements
        )

    def held(self, holder: Holder) -> Set[Any] | None:
        """All that is ever in a variable, a field or an array, unless it is stored through a parameter."""
        assert self._stores
        return self._seen.stored.get(holder, set()) | {0} if self._seen else None

    def before(self, statement: Statement, variable: Variable) -> Range | None:
        """The least and greatest value of a probe, if the statement ever runs."""
        values = self._seen and self._seen.before.get((statement, variable))
        return (min(values), max(values)) if values else None

    def bounds(self, loop: Count) -> Set[Range]:
        """The first and last value of the counter, each time that the loop is reached."""
        if isinstance(loop.first, Literal) and isinstance(loop.last, Literal):
            return {(int(loop.first.value), int(loop.last.value))}
        return self._seen.bounds.get(loop, set()) if self._seen else set()

    @cached_property
    def _statements(self) -> set[Statement]:
        return {each for routine in self._program.routines for each in walk.statements(routine.body)}

    @cached_property
    def _seen(self) -> _Seen | None:
        program = self._program
        if any(run.steps > FUZZING_STEPS for run in program.executions):
            return None
        parts = (part for routine in program.routines for part in walk.expressions_in(routine.body))
        operations = (part for part in parts if isinstance(part, nodes.Binary))
        seen = _Seen({each for each in operations if each.operator in WRAPPING or each.type is FLOAT64})
        for number in range(program.inputs.runs):
            watcher = _Watcher(program, number, seen, stores=self._stores)
            execution = watcher.run(self._probes)
            assert execution.trap_site is None or isinstance(execution.trap_site, Trap)
            if execution.outcome.limit:
                return None
            seen.executed |= execution.executed
        return seen


class _Watcher:
    """The hooks of one run, which note what they see."""

    def __init__(self, program: FlatProgram, number: int, seen: _Seen, *, stores: bool) -> None:
        self._run = flat_run(program, number, on_store=self._store if stores else None)
        self._seen = seen

    def run(self, probes: Probes) -> Execution:
        def probe(node: Statement, proceed: Proceed) -> Any:
            for name in probes.get(node, ()):
                self._seen.before.setdefault((node, name.variable), set()).add(run.evaluate(name))
            return proceed(node)

        run = self._run
        run.around({nodes.Binary: self._binary, Count: self._count})
        run.around(dict.fromkeys(map(type, probes), probe))
        return run.run()

    def _store(self, place: nodes.Place, value: Number) -> Number:
        self._seen.stored.setdefault(holder_of(place), set()).add(value)
        return value

    def _count(self, node: Count, proceed: Proceed) -> Any:
        first, last = self._run.evaluate(node.first), self._run.evaluate(node.last)
        self._seen.bounds.setdefault(node, set()).add((first, last))
        type = scalar_type(node.target)
        return proceed(replace(node, first=Literal(type, first), last=Literal(type, last)))

    def _binary(self, node: nodes.Binary, proceed: Proceed) -> Any:
        if node not in self._seen.exact:
            return proceed(node)
        left, right, type = self._run.evaluate(node.left), self._run.evaluate(node.right), node.type
        value = EXACT[node.operator](left, right)
        if type is FLOAT64:
            if not (is_single(value) and is_single(left) and is_single(right)):
                self._seen.exact.discard(node)
        # C does not define the left shift of a negative number.
        elif not type.low <= value <= type.high or (left < 0 and node.operator is Operator.SHL):
            self._seen.exact.discard(node)
            return wrap(value, type)
        return value
