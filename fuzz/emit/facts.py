"""Runs a flat program on its inputs, to learn what is true of the code that is printed from it.

The reference's own runs are of the source, whose nodes flattening has replaced, and they note no stores.
"""

import math
import struct
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

from fuzz.edit.build import scalar_type
from fuzz.emit.aliasing import Holder, holder_of
from fuzz.emit.flat import Count, FlatProgram, Trap
from fuzz.emit.flat_run import flat_run
from fuzz.subject import FUZZING_STEPS
from mica.reference.arithmetic import EXACT, WRAPPING, wrap
from mica.reference.hooks import Proceed
from mica.reference.interpreter import Execution
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Name, Number, Operator, Statement, Variable
from mica.tree.types import BOOLEAN, FLOAT64

Range: TypeAlias = tuple[int, int]
Probes: TypeAlias = Mapping[Statement, Sequence[Name]]
"""The integer variables whose values are wanted as each statement begins."""

_SINGLE = struct.Struct("f")
_LARGEST_SINGLE = (2 - 2**-23) * 2**127


def is_single(value: float) -> bool:
    """Whether C's `float` has this value."""
    if not math.isfinite(value):
        return True
    return abs(value) <= _LARGEST_SINGLE and _SINGLE.unpack(_SINGLE.pack(value))[0] == value


def _is_exact(node: nodes.Binary, left: Any, right: Any) -> bool:
    value = EXACT[node.operator](left, right)
    if node.type is FLOAT64:
        return is_single(value) and is_single(left) and is_single(right)
    # C does not define the left shift of a negative number.
    return bool(node.type.low <= value <= node.type.high) and not (left < 0 and node.operator is Operator.SHL)


@dataclass(slots=True)
class _Seen:
    """Each table is a set of values, so that noting one again is cheap."""

    operands: dict[nodes.Binary, set[tuple[Any, Any]]]
    """It has an entry for each operation that is watched."""
    values: dict[Expression, set[Any]] = field(default_factory=dict)
    executed: set[Statement] = field(default_factory=set)
    stored: dict[Holder, set[Any]] = field(default_factory=dict)
    before: dict[tuple[Statement, Variable], set[int]] = field(default_factory=dict)
    bounds: dict[Count, set[Range]] = field(default_factory=dict)


class Facts:
    """The runs are made at the first question. If they are too long to repeat, nothing is known."""

    def __init__(self, program: FlatProgram, probes: Probes, *, stores: bool, values: bool = False) -> None:
        """Each option slows the runs. `stores` allows `held`, and `values` allows `values` and `operands`."""
        self._program, self._probes, self._stores, self._values = program, probes, stores, values

    def values(self, node: Expression) -> Set[Any] | None:
        """Every value of a scalar expression. There is none if no run evaluates it."""
        assert self._values
        return self._seen.values.get(node, frozenset()) if self._seen else None

    def operands(self, node: nodes.Binary) -> Set[tuple[Any, Any]] | None:
        """Every pair of operands of an operation on numbers."""
        return self._seen.operands.get(node) if self._seen else None

    def is_exact(self, node: nodes.Binary) -> bool:
        """Whether a wrapping operation never wraps, or one on floats has only values of `float`."""
        rows = self.operands(node)
        return rows is not None and all(_is_exact(node, *row) for row in rows)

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
        seen = _Seen({each: set() for each in operations if self._watches(each)})
        for number in range(program.inputs.runs):
            watcher = _Watcher(program, number, seen, stores=self._stores)
            execution = watcher.run(self._probes, values=self._values)
            assert execution.trap_site is None or isinstance(execution.trap_site, Trap)
            if execution.outcome.limit:
                return None
            seen.executed |= execution.executed
        return seen

    def _watches(self, node: nodes.Binary) -> bool:
        if self._values:
            return node.left.type is not BOOLEAN
        return node.operator in WRAPPING or node.type is FLOAT64


class _Watcher:
    """The hooks of one run, which note what they see."""

    def __init__(self, program: FlatProgram, number: int, seen: _Seen, *, stores: bool) -> None:
        self._run = flat_run(program, number, on_store=self._store if stores else None)
        self._seen = seen

    def run(self, probes: Probes, *, values: bool) -> Execution:
        def probe(node: Statement, proceed: Proceed) -> Any:
            for name in probes.get(node, ()):
                self._seen.before.setdefault((node, name.variable), set()).add(run.evaluate(name))
            return proceed(node)

        run = self._run
        run.around({nodes.Binary: self._binary, Count: self._count})
        run.around(dict.fromkeys(map(type, probes), probe))
        observed = run.observe() if values else {}
        execution = run.run()
        for node, numbers in observed.items():
            self._seen.values.setdefault(node, set()).update(numbers)
        return execution

    def _store(self, place: nodes.Place, value: Number) -> Number:
        self._seen.stored.setdefault(holder_of(place), set()).add(value)
        return value

    def _count(self, node: Count, proceed: Proceed) -> Any:
        first, last = self._run.evaluate(node.first), self._run.evaluate(node.last)
        self._seen.bounds.setdefault(node, set()).add((first, last))
        type = scalar_type(node.target)
        return proceed(replace(node, first=Literal(type, first), last=Literal(type, last)))

    def _binary(self, node: nodes.Binary, proceed: Proceed) -> Any:
        rows = self._seen.operands.get(node)
        if rows is None:
            return proceed(node)
        rows.add(row := (self._run.evaluate(node.left), self._run.evaluate(node.right)))
        value = EXACT[node.operator](*row)
        return wrap(value, node.type) if node.operator in WRAPPING else value
