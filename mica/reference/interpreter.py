"""Statements and calls: runs a whole program by walking its typed tree."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

from mica.limits import ACCESS_WEIGHT, CALL_DEPTH, OUTPUT_LIMIT, STACK_BYTES, deep_recursion
from mica.outcome import Limit, Outcome, Trap, TrapKind
from mica.reference import arithmetic
from mica.reference.evaluator import CODECS, Address, Evaluator, Trapped, TrapSite
from mica.reference.labels import LabelIndex
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Label, Number, Statement
from mica.tree.types import Scalar, Vector

_STEPS_BETWEEN_CHECKS = 4096


class _Leave(Enum):
    BREAK = "break"
    CONTINUE = "continue"
    EXIT = "exit"


Jump: TypeAlias = _Leave | Label | None
"""How a statement ended. It is None if control goes on to the next statement."""


class OutOf(Exception):
    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit = limit


@dataclass(slots=True)
class Execution:
    outcome: Outcome
    steps: int
    """The number of statements that were begun, plus the rounds of loops."""
    executed: set[Statement]
    trap_site: TrapSite | None = None
    values: dict[Expression, list[Number]] = field(default_factory=dict)
    """If they were asked for: every value that each expression gave, in order. A vector's is a tuple."""
    reads: list[Number] = field(default_factory=list)
    """The numbers that `read` stored, in order."""
    depth: int = 0
    """The most calls that were in progress at once."""


def interpret(
    program: nodes.Program,
    input_text: str,
    *,
    max_steps: int | None = None,
    deadline: float | None = None,
    output_limit: int = OUTPUT_LIMIT,
    observe: bool = False,
) -> Execution:
    """Run a program. `deadline` is a value of `time.monotonic()`; `observe` fills `Execution.values`."""
    interpreter = Interpreter(program, input_text, max_steps, deadline, output_limit)
    values = interpreter.observe() if observe else {}
    execution = interpreter.run()
    execution.values = values
    return execution


class Interpreter(Evaluator):
    """One run of one program. To watch or steer a run, use `hooks.HookedRun`."""

    def __init__(
        self,
        program: nodes.Program,
        input_text: str,
        max_steps: int | None = None,
        deadline: float | None = None,
        output_limit: int = OUTPUT_LIMIT,
    ) -> None:
        super().__init__()
        self.program = program
        self.tokens = (found[0] for found in re.finditer(r"\S+", input_text, re.ASCII))
        self.max_steps, self.deadline, self.output_limit = max_steps, deadline, output_limit
        self.output: list[str] = []
        self.reads: list[Number] = []
        self.executed: set[Statement] = set()
        self.steps = self._next_check = 0
        self._depth = self._deepest = self._stack_bytes = 0
        self._result: nodes.Variable | None = None
        self._labels: LabelIndex | None = None
        self.evaluators[nodes.Call] = self._call
        self.executors: dict[type, Callable[[Any], Jump]] = {
            nodes.Assign: self._assign,
            nodes.Increment: self._increment,
            nodes.Invoke: self._invoke,
            nodes.If: self._if,
            nodes.Case: self._case,
            nodes.While: self._while,
            nodes.Repeat: self._repeat,
            nodes.For: self._for,
            nodes.Break: lambda _: _Leave.BREAK,
            nodes.Continue: lambda _: _Leave.CONTINUE,
            nodes.Exit: self._exit,
            nodes.Goto: lambda node: node.label,
            nodes.Mark: lambda _: None,
            nodes.Read: self._read,
            nodes.Write: self._write,
        }

    def observe(self) -> dict[Expression, list[Number]]:
        """From now on, collect the values of expressions in the table returned."""
        values: dict[Expression, list[Number]] = {}

        def observed(evaluator: Callable[[Any], Any]) -> Callable[[Any], Any]:
            def evaluate(node: Expression) -> Any:
                value = evaluator(node)
                values.setdefault(node, []).append(value)
                return value

            return evaluate

        self.evaluators = {kind: observed(evaluator) for kind, evaluator in self.evaluators.items()}
        return values

    def run(self) -> Execution:
        for declared in self.program.declarations:
            if isinstance(declared, nodes.Variable):
                self.allocate(declared)
        with deep_recursion():
            return self.execute(self.program.body, self.max_steps)

    def allocate(self, variable: nodes.Variable) -> bytearray:
        """Give a variable new memory, full of zeros, and return that memory."""
        self.addresses[variable] = (memory := bytearray(variable.type.size)), 0
        return memory

    def execute(self, body: list[Statement], max_steps: int | None) -> Execution:
        """Run statements on the memory as it stands. Call it under `deep_recursion`.

        It may be called again and again. The output, the accesses and the steps start afresh each time.
        """
        self.output, self.accesses, self.max_steps = [], [], max_steps
        self.steps = self._next_check = self.written = self._depth = self._deepest = self._stack_bytes = 0
        trap = limit = site = None
        try:
            self._sequence(body)
        except Trapped as trapped:
            trap, site = Trap(trapped.kind, trapped.node.line), trapped.node
        except OutOf as stopped:
            limit = stopped.limit
        outcome = Outcome("".join(self.output), tuple(self.accesses), trap, limit)
        return Execution(outcome, self.steps, self.executed, site, reads=self.reads, depth=self._deepest)

    def _check_limits(self) -> None:
        if self.max_steps is not None and self.steps > self.max_steps:
            raise OutOf(Limit.TIME)
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOf(Limit.TIME)
        if self.written + ACCESS_WEIGHT * len(self.accesses) > self.output_limit:
            raise OutOf(Limit.OUTPUT)
        self._next_check = self.steps + _STEPS_BETWEEN_CHECKS
        if self.max_steps is not None:
            self._next_check = min(self._next_check, self.max_steps)

    def _sequence(self, body: list[Statement], entry: Label | None = None) -> Jump:
        """Run a list of statements, from its start or from a label somewhere inside it."""
        jump: Jump = entry
        rest = body
        while True:
            if jump is not None:
                holder = self._holder(body, jump) if isinstance(jump, Label) else None
                if holder is None:
                    return jump
                assert isinstance(jump, Label)
                jump = self._enter(body[holder], jump)
                rest = body[holder + 1 :]
                if jump is not None:
                    continue
            for statement in rest:
                self.steps += 1
                if self.steps > self._next_check:
                    self._check_limits()
                self.executed.add(statement)
                jump = self.executors[type(statement)](statement)
                if jump is not None:
                    break
            else:
                return None

    def _holder(self, body: list[Statement], label: Label) -> int | None:
        self._labels = self._labels or LabelIndex(self.program)
        return self._labels.holder(body, label)

    def _enter(self, statement: Statement, label: Label) -> Jump:
        match statement:
            case nodes.Mark():
                self.executed.add(statement)
                return None
            case nodes.While():
                return self._while(statement, label)
            case nodes.Repeat():
                return self._repeat(statement, label)
        inner = next(body for body in walk.bodies(statement) if self._holder(body, label) is not None)
        return self._sequence(inner, label)

    def _round(self, body: list[Statement], entry: Label | None = None) -> Jump:
        """Run one round of a loop. Return None if the loop may go on."""
        self.steps += 1
        if self.steps > self._next_check:
            self._check_limits()
        jump = self._sequence(body, entry)
        return None if jump is _Leave.CONTINUE else jump

    def _while(self, node: nodes.While, entry: Label | None = None) -> Jump:
        jump = self._round(node.body, entry) if entry else None
        while jump is None and self.evaluate(node.condition):
            jump = self._round(node.body)
        return None if jump is _Leave.BREAK else jump

    def _repeat(self, node: nodes.Repeat, entry: Label | None = None) -> Jump:
        jump = self._round(node.body, entry)
        while jump is None and not self.evaluate(node.condition):
            jump = self._round(node.body)
        return None if jump is _Leave.BREAK else jump

    def _for(self, node: nodes.For) -> Jump:
        first, last = self.evaluate(node.first), self.evaluate(node.last)
        step = -1 if node.downward else 1
        address = self.locate(node.target)
        for counter in range(first, last + step, step):
            self.store(node.target, address, counter)
            if jump := self._round(node.body):
                return None if jump is _Leave.BREAK else jump
        return None

    def _if(self, node: nodes.If) -> Jump:
        return self._sequence(node.then if self.evaluate(node.condition) else node.otherwise)

    def _case(self, node: nodes.Case) -> Jump:
        value = self.evaluate(node.selector)
        for arm in node.arms:
            for low, high in arm.ranges:
                if low <= value <= high:
                    return self._sequence(arm.body)
        return self._sequence(node.otherwise)

    def _assign(self, node: nodes.Assign) -> None:
        address = self.locate(node.target)
        if isinstance(node.target.type, Scalar):
            self.store(node.target, address, self.evaluators[type(node.value)](node.value))
        else:
            memory, offset = address
            memory[offset : offset + node.target.type.size] = self.copy_of(node.value)
            self._charge(node.target.type.size)

    def _increment(self, node: nodes.Increment) -> None:
        address = self.locate(node.target)
        value = arithmetic.EXACT[node.operator](self.load(node.target, address), self.evaluate(node.amount))
        for type, kind in (node.amount.type, TrapKind.OVERFLOW), (node.target.type, TrapKind.RANGE):
            assert isinstance(type, Scalar)
            if not type.low <= value <= type.high:
                value = self.trap(kind, node)
        self.store(node.target, address, value)

    def _invoke(self, node: nodes.Invoke) -> None:
        self._call(node.call)

    def _call(self, node: nodes.Call) -> Any:
        routine = node.routine
        frame = {}
        size = 0
        for parameter, argument in zip(routine.parameters, node.arguments, strict=True):
            if parameter.storage is nodes.Storage.VAR_PARAMETER:
                frame[parameter] = self.locate(argument)
            else:
                frame[parameter] = self.copy_of(argument), 0
                size += parameter.type.size
        for declared in (*routine.declarations, routine.result):
            if isinstance(declared, nodes.Variable):
                frame[declared] = bytearray(declared.type.size), 0
                size += declared.type.size
        self._charge(size)
        self._depth += 1
        self._stack_bytes += size
        if self._depth > self._deepest or self._stack_bytes > STACK_BYTES:
            self._deepest = self._depth
            if self._depth > CALL_DEPTH or self._stack_bytes > STACK_BYTES:
                raise OutOf(Limit.STACK)
        shadowed = {variable: self.addresses[variable] for variable in frame if variable in self.addresses}
        outer_result, self._result = self._result, routine.result
        self.addresses.update(frame)
        self._sequence(routine.body)
        value = None
        if routine.result:
            value = self.load(nodes.Name(node.type, routine.result), frame[routine.result])
        for variable in frame:
            del self.addresses[variable]
        self.addresses.update(shadowed)
        self._result = outer_result
        self._depth -= 1
        self._stack_bytes -= size
        return value

    def _charge(self, size: int) -> None:
        """Copying or clearing much memory counts as many steps."""
        self.steps += size >> 10

    def _exit(self, node: nodes.Exit) -> Jump:
        if node.value is not None:
            assert self._result is not None
            result = nodes.Name(self._result.type, self._result)
            self.store(result, self.locate(result), self.evaluate(node.value))
        return _Leave.EXIT

    def next_token(self, target: nodes.Place, node: nodes.Read) -> str:
        """The token for one target of a `read`. Past its end, the input gives zeros."""
        return next(self.tokens, "0")

    def _read(self, node: nodes.Read) -> None:
        for target in node.targets:
            address = self.locate(target)
            if isinstance(target.type, Vector):
                self._read_lanes(target, target.type, address, node)
                continue
            assert isinstance(target.type, Scalar)
            value = arithmetic.parse_number(self.next_token(target, node), target.type)
            self.reads.append(self.trap(TrapKind.RANGE, node) if value is None else value)
            self.store(target, address, self.reads[-1])

    def _read_lanes(self, target: nodes.Place, type: Vector, address: Address, node: nodes.Read) -> None:
        """If a token is bad, no lane counts as read."""
        parsed = (
            arithmetic.parse_number(self.next_token(target, node), type.element) for _ in range(type.length)
        )
        lanes = [self.trap(TrapKind.RANGE, node) if each is None else each for each in parsed]
        self.reads += lanes
        CODECS[type].pack_into(*address, lanes)

    def _write(self, node: nodes.Write) -> None:
        for item in node.items:
            if isinstance(item, str):
                self.emit(item)
            elif isinstance(item.type, Vector):
                self.emit(" ".join(map(repr, self.evaluate(item))))
            else:
                assert isinstance(item.type, Scalar)
                self.emit(arithmetic.show(self.evaluate(item), item.type))
        if node.newline:
            self.emit("\n")

    def emit(self, text: str) -> None:
        """Add text to the output."""
        self.output.append(text)
        self.written += len(text)
        if self.written > self.output_limit:
            raise OutOf(Limit.OUTPUT)
