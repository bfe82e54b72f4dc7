"""Makes tests from one run of a flat program. Its inputs become variables, and its output becomes checks."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from fuzz.edit.build import any_of, binary, cast, opposite, scalar_type, unary, when
from fuzz.emit.flat import (
    BAD_TOKEN,
    READ_FLOAT,
    READ_INTEGER,
    FlatProgram,
    Guard,
    Inputs,
    Stop,
    Trap,
)
from fuzz.emit.flat_run import flat_run
from fuzz.emit.flatten.intrinsics import constant
from fuzz.emit.lower.rewriter import Rewriter, name_of
from fuzz.emit.lower.support import with_support
from mica.reference.hooks import Proceed
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Name, Number, Ordering, Routine, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT32, UINT32, UINT64, Array, Scalar

_READS = (READ_INTEGER, READ_FLOAT, BAD_TOKEN)
_ONE = Literal(INT32, 1)


class _Form(Enum):
    """What a `write` that runs becomes, simplest first. One that never runs always fails the test."""

    COMPARED = auto()
    """Each value that never varies is compared where it stands."""
    LAST_ENDS = auto()
    """The same, and the test passes only by reaching the last `write`. That shows if it is skipped."""
    SUMMED = auto()
    """The values are added up, and the sum is compared at the end."""
    HASHED = auto()
    """The sum is volatile, and also depends on how many values there are and on their order."""
    COUNTED = auto()
    """The sum also counts how often each guard is passed. That shows a trap that comes too early."""


def tests_of(program: FlatProgram, number: int) -> Iterator[FlatProgram]:
    """Yields tests that make the run with this number, simplest first. Any of them may lose the bug."""
    program = _without_reads(program, number)
    seen = _Observed(program, 0)
    for form in _Form:
        if form is _Form.LAST_ENDS and (seen.last_write is None or len(seen.values[seen.last_write]) > 1):
            continue
        yield _Checks(form, seen).program(program)


class _Observed:
    """What one run read and wrote, and where it ended."""

    def __init__(self, program: FlatProgram, number: int) -> None:
        self.values: defaultdict[Statement, list[list[Number]]] = defaultdict(list)
        """For each statement that reads or writes, its values each time that it ran."""
        self.last_write: Statement | None = None
        self.sites = {
            each: read
            for routine in program.routines
            for each in walk.statements(routine.body)
            if (read := _read_in(each))
        }
        """The expression by which each statement reads."""
        statements = {read: statement for statement, read in self.sites.items()}
        run = flat_run(program, number)

        def take(node: Expression, proceed: Proceed) -> Any:
            value = proceed(node)
            if node in statements:
                self.values[statements[node]].append([value])
            return value

        def write(node: nodes.Write, _: Proceed) -> None:
            self.values[node].append([run.evaluate(each) for each in walk.own_expressions(node)])
            self.last_write = node

        run.around(dict.fromkeys((nodes.Call, nodes.Convert, nodes.Intrinsic), take))
        run.around({kind: write for kind in run.executors if issubclass(kind, nodes.Write)})
        self.execution = run.run()
        self.trap: object = self.execution.trap_site
        """The `Trap` statement that ended the run, or None."""


def _read_in(statement: Statement) -> Expression | None:
    """A statement of a flat program reads at most once, in the whole of its value or its condition."""
    for whole in walk.own_expressions(statement):
        is_vector = isinstance(whole, nodes.Intrinsic) and whole.operation is nodes.Operation.BUILD
        lane = walk.operands(whole)[0] if is_vector else whole
        call = lane.operand if isinstance(lane, nodes.Convert) else lane
        if isinstance(call, nodes.Call) and call.routine in _READS:
            return whole
    return None


def _without_reads(program: FlatProgram, number: int) -> FlatProgram:
    inputs = _Inputs(_Observed(program, number))
    program = inputs.program(program)
    *others, main = program.routines
    main = replace(main, heading=Routine("test", [], None), body=[*inputs.filling, *main.body])
    program = replace(
        program,
        globals=[*inputs.variables, *program.globals],
        routines=[*others, main],
        built_ins=[each for each in program.built_ins if each not in _READS],
        inputs=Inputs(1, [[0]], [[0.0]], [-1]),
        executions=[program.executions[number]],
    )
    # Only `random` can be left to define. A test has its own entry point.
    supported = with_support(program)
    return replace(supported, routines=supported.routines[:-1], support=frozenset())


class _Inputs(Rewriter):
    """Gives each statement that reads a volatile variable of its own, or a table if its values differ."""

    def __init__(self, seen: _Observed) -> None:
        super().__init__()
        self._seen = seen
        self.variables: list[Variable] = []
        self.filling: list[Statement] = []

    def statement(self, node: Statement) -> list[Statement]:
        if node not in self._seen.sites:
            return super().statement(node)
        type, values = self._seen.sites[node].type, [value for (value,) in self._seen.values[node]]
        suffix, after = str(len(self.variables) or ""), []
        if _varies(values):
            table = Variable(
                f"in{suffix}", Array(0, len(values) - 1, type), Storage.GLOBAL, Ordering.VOLATILE
            )
            at = name_of(Variable(f"n{suffix}", INT32, Storage.GLOBAL))
            self.variables += table, at.variable
            for index, value in enumerate(values):
                element = nodes.Index(type, name_of(table), Literal(INT32, index))
                self.filling.append(nodes.Assign(element, constant(type, value)))
            source: nodes.Place = nodes.Index(type, name_of(table), at)
            after = [nodes.Assign(at, binary(at, "+", 1))]
        else:
            source = name_of(Variable(f"in{suffix}", type, Storage.GLOBAL, Ordering.VOLATILE))
            self.variables.append(source.variable)
            self.filling += [nodes.Assign(source, constant(type, value)) for value in values[:1]]
        if isinstance(node, nodes.Assign):
            return [replace(node, value=source), *after]
        assert isinstance(node, Guard)
        return [replace(node, condition=source), *after]


def _varies(values: Sequence[Number]) -> bool:
    """Comparing the texts tells -0.0 from 0.0, and takes two NaNs for the same."""
    return len(set(map(repr, values))) > 1


class _Checks(Rewriter):
    def __init__(self, form: _Form, seen: _Observed) -> None:
        super().__init__()
        self._form, self._seen = form, seen
        self._in_main = False
        self._sums: dict[Scalar, Name] = {}
        self._last_checks: list[Statement] = []
        """The comparisons of the sums. They are known only once the rest has been rewritten and run."""

    def program(self, program: FlatProgram) -> FlatProgram:
        test = self._rewritten(program)
        if not self._sums:
            return test
        totals: dict[Variable, Number] = {each.variable: 0 for each in self._sums.values()}

        def note(place: nodes.Place, value: Number) -> Number:
            if (variable := walk.root_variable(place)) in totals:
                totals[variable] = value
            return value

        flat_run(test, 0, on_store=note).run()
        self._last_checks = [_require(name_of(variable), total) for variable, total in totals.items()]
        return self._rewritten(program)

    def _rewritten(self, program: FlatProgram) -> FlatProgram:
        routines = []
        for routine in program.routines:
            self._in_main = routine is program.routines[-1]
            routines.append(self.routine(routine))
        routines[-1].body += self._ending(is_reached=self._seen.trap is None)
        sums = [each.variable for each in self._sums.values()]
        return replace(program, globals=[*program.globals, *sums], routines=routines, traps=False)

    def _ending(self, *, is_reached: bool) -> list[Statement]:
        """What the test does at one of the places where the program can end."""
        return self._last_checks if is_reached and self._form is not _Form.LAST_ENDS else [Stop()]

    def statement(self, node: Statement) -> list[Statement]:
        match node:
            case Guard():
                then = self.body(node.then)
                is_plain = len(then) == 1 and isinstance(then[0], Stop) and then[0].passes
                guard = replace(node, then=then) if is_plain else when(node.condition, then)
                return [guard, self._add(_ONE)] if self._form is _Form.COUNTED else [guard]
            case Trap() if node is self._seen.trap and self._form is not _Form.LAST_ENDS:
                return [*self._last_checks, Stop(line=node.line, kind=node.kind, passes=True)]
            case Trap():
                return [Stop()]
            case nodes.Exit() if self._in_main:
                return [*self._ending(is_reached=node in self._seen.execution.executed), node]
            case nodes.Write():
                return self._write(node)
        return super().statement(node)

    def _write(self, node: nodes.Write) -> list[Statement]:
        rows, items = self._seen.values[node], walk.own_expressions(node)
        if not rows:
            return [Stop()]
        if self._form not in (_Form.COMPARED, _Form.LAST_ENDS):
            return [self._add(item) for item in items or [_ONE]]
        checks = [
            _require(item, values[0])
            for item, values in zip(items, zip(*rows, strict=True), strict=True)
            if not isinstance(item, Literal) and not _varies(values)
        ]
        ends = self._form is _Form.LAST_ENDS and node is self._seen.last_write
        return [*checks, Stop(passes=True)] if ends else checks

    def _add(self, item: Expression) -> Statement:
        item = unary("ord", item) if item.type is BOOLEAN else item
        type = FLOAT64 if item.type is FLOAT64 else UINT32 if scalar_type(item).bits <= 32 else UINT64
        if type not in self._sums:
            ordering = None if self._form is _Form.SUMMED else Ordering.VOLATILE
            self._sums[type] = name_of(Variable(f"s{len(self._sums) or ''}", type, Storage.GLOBAL, ordering))
        total = self._sums[type]
        if type is FLOAT64:
            return nodes.Assign(total, binary(total, "+", item))
        earlier = binary(binary(total, "*%", 31), "+%", 1) if self._form is _Form.HASHED else total
        return nodes.Assign(total, binary(earlier, "+%", cast(item, type)))


def _require(item: Expression, value: Number) -> Statement:
    """Fails the test unless the item has the value. Dividing by a float's zero shows its sign."""
    type = scalar_type(item)
    if type is BOOLEAN:
        wrong = opposite(item) if value else item
    elif math.isnan(value):
        wrong = binary(item, "=", item)
    else:
        wrong = nodes.Binary(BOOLEAN, nodes.Operator.NOT_EQUAL, item, Literal(type, value))
    if type is FLOAT64 and value == 0:
        wrong = any_of(wrong, binary(binary(1.0, "/", item), "<" if math.copysign(1, value) > 0 else ">", 0))
    return when(wrong, [Stop()])
