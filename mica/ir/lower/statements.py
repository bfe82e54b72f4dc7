"""Lowering of statements.

The last statement of a list is told the block that follows the list, and uses it as its own end. So nested
statements share one join, and no block holds only a jump to the next.
"""

from mica import library
from mica.ir import opcodes
from mica.ir.lower.builder import Builder, again
from mica.ir.lower.expressions import Expressions
from mica.ir.model import Block, Literal, Value
from mica.tree import nodes
from mica.tree.nodes import Statement
from mica.tree.types import BOOLEAN, VOID, Scalar, Vector


class Statements:
    def __init__(self, builder: Builder, expressions: Expressions, result: Value | None) -> None:
        self._builder = builder
        self._expressions = expressions
        self._result = result
        self._return = Block("return")
        self._labels: dict[nodes.Label, Block] = {}
        self._loops: list[tuple[Block, Block]] = []
        """Where `break` and `continue` go, for each loop around the current statement."""
        self._line = 0

    def routine_body(self, body: list[Statement]) -> None:
        builder = self._builder
        self._sequence(body, self._return)
        builder.resume(self._return, self._line)
        if builder.is_open:
            operands = []
            if self._result:
                operands.append(self._expressions.load(self._result, builder.function.result, self._line))
            builder.terminate(opcodes.RETURN, operands, [], self._line)

    def _sequence(self, body: list[Statement], follow: Block) -> None:
        """If the current block is open afterwards, it is for the caller to lead it to `follow`."""
        for statement in body:
            self._line = statement.line
            self._builder.reopen()
            self._statement(statement, follow if statement is body[-1] else None)

    def _statement(self, node: Statement, follow: Block | None) -> None:
        builder, expressions = self._builder, self._expressions
        match node:
            case nodes.Assign():
                self._assign(node)
            case nodes.Write():
                self._write(node)
            case nodes.If() | nodes.For() | nodes.While() | nodes.Repeat() | nodes.Case():
                self._structured(node, follow)
            case nodes.Increment():
                self._increment(node)
            case nodes.Invoke():
                expressions.value(node.call)
            case nodes.Read():
                for target in node.targets:
                    if isinstance(target.type, Vector):
                        expressions.call(library.reader(target.type, node.line), [target], node.line)
                        continue
                    assert isinstance(target.type, Scalar)
                    address = expressions.address(target)
                    number = builder.emit(opcodes.READ, target.type, [], node.line, True)
                    expressions.store(address, number, node.line)
            case nodes.Mark():
                builder.enter(self._label(node.label), node.line)
            case nodes.Exit() if node.value:
                assert self._result
                expressions.store(self._result, expressions.value(node.value), node.line)
                builder.jump(self._return, node.line)
            case _:
                destination = self._destination(node)
                assert destination
                builder.jump(destination, node.line)

    def _destination(self, node: Statement) -> Block | None:
        """Where a statement goes, if it does nothing else."""
        match node:
            case nodes.Break():
                return self._loops[-1][0]
            case nodes.Continue():
                return self._loops[-1][1]
            case nodes.Goto():
                return self._label(node.label)
            case nodes.Exit(value=None):
                return self._return
        return None

    def _label(self, label: nodes.Label) -> Block:
        if label not in self._labels:
            self._labels[label] = Block(f"label.{label.name.lower()}")
        return self._labels[label]

    def _assign(self, node: nodes.Assign) -> None:
        expressions = self._expressions
        address = expressions.address(node.target)
        if isinstance(node.target.type, Scalar):
            expressions.store(address, expressions.value(node.value), node.line)
        else:
            source = expressions.address(node.value)
            self._builder.emit(opcodes.COPY, VOID, [address, source], node.line, False, node.target.type)

    def _increment(self, node: nodes.Increment) -> None:
        expressions, line = self._expressions, node.line
        narrow, wide = node.target.type, node.amount.type
        assert isinstance(narrow, Scalar) and isinstance(wide, Scalar)
        address = expressions.address(node.target)
        before = expressions.convert(expressions.load(address, narrow, line), wide, line)
        after = expressions.operate(node.operator, wide, before, expressions.value(node.amount), line)
        expressions.store(address, expressions.convert(after, narrow, line), line)

    def _write(self, node: nodes.Write) -> None:
        texts = []
        for item in node.items:
            if isinstance(item, str):
                texts.append(item)
            else:
                self._write_text("".join(texts), node.line)
                texts.clear()
                if isinstance(item.type, Vector):
                    self._expressions.call(library.writer(item.type), [item], node.line)
                else:
                    self._builder.emit(opcodes.WRITE, VOID, [self._expressions.value(item)], node.line)
        self._write_text("".join(texts) + ("\n" if node.newline else ""), node.line)

    def _write_text(self, text: str, line: int) -> None:
        if text:
            self._builder.emit(opcodes.WRITE_TEXT, VOID, [], line, False, text)

    def _structured(
        self, node: nodes.If | nodes.For | nodes.While | nodes.Repeat | nodes.Case, follow: Block | None
    ) -> None:
        number = self._builder.number()
        end = follow or Block(f"end{number}")
        match node:
            case nodes.If():
                self._if(node, number, end)
            case nodes.For():
                self._for(node, number, end)
            case nodes.While():
                self._while(node, number, end)
            case nodes.Repeat():
                self._repeat(node, number, end)
            case nodes.Case():
                self._case(node, number, end)
        if follow is None:
            self._builder.resume(end, self._line)

    def _shortcut(self, body: list[Statement], end: Block) -> Block | None:
        """Where a branch can go directly, because the body that it selects needs no block."""
        if len(body) == 1:
            return self._destination(body[0])
        return None if body else end

    def _arm(self, block: Block, body: list[Statement], end: Block) -> None:
        """Lower one of several alternatives, after leading the one before it to their end."""
        self._builder.jump(end, self._line)
        self._builder.start(block)
        self._sequence(body, end)

    def _if(self, node: nodes.If, number: int, end: Block) -> None:
        skip_then, skip_else = self._shortcut(node.then, end), self._shortcut(node.otherwise, end)
        then, otherwise = skip_then or Block(f"then{number}"), skip_else or Block(f"else{number}")
        self._expressions.condition(node.condition, then, otherwise)
        if not skip_then:
            self._arm(then, node.then, end)
        if not skip_else:
            self._arm(otherwise, node.otherwise, end)

    def _case(self, node: nodes.Case, number: int, end: Block) -> None:
        builder = self._builder
        selector = self._expressions.value(node.selector)
        arms = []
        tests = []
        for index, arm in enumerate(node.arms, 1):
            target = self._shortcut(arm.body, end)
            if target is None:
                target = Block(f"arm{number}.{index}")
                arms.append((target, arm.body))
            tests += [(low, high, target) for low, high in arm.ranges]
        skip_else = self._shortcut(node.otherwise, end)
        otherwise = skip_else or Block(f"else{number}")
        for index, (low, high, target) in enumerate(tests, 1):
            miss = otherwise if index == len(tests) else Block(f"test{number}.{index + 1}")
            if low == high:
                self._compare(opcodes.EQ, selector, Literal(selector.type, low), target, miss, node.line)
            else:
                upper = Block(f"upper{number}.{index}")
                self._compare(opcodes.GE, selector, Literal(selector.type, low), upper, miss, node.line)
                builder.start(upper)
                self._compare(opcodes.LE, selector, Literal(selector.type, high), target, miss, node.line)
            if miss is not otherwise:
                builder.start(miss)
        builder.jump(otherwise, node.line)
        if not skip_else:
            arms.append((otherwise, node.otherwise))
        for block, body in arms:
            self._arm(block, body, end)

    def _compare(
        self, opcode: opcodes.Opcode, left: Value, right: Value, if_true: Block, if_false: Block, line: int
    ) -> None:
        holds = self._builder.emit(opcode, BOOLEAN, [again(left), again(right)], line)
        self._builder.branch(holds, if_true, if_false, line)

    def _loop_body(self, body: list[Statement], end: Block, next_round: Block) -> None:
        self._loops.append((end, next_round))
        self._sequence(body, next_round)
        self._loops.pop()

    def _while(self, node: nodes.While, number: int, end: Block) -> None:
        builder = self._builder
        head, body = Block(f"while{number}"), Block(f"body{number}")
        builder.enter(head, node.line)
        self._expressions.condition(node.condition, body, end)
        builder.start(body)
        self._loop_body(node.body, end, head)
        builder.jump(head, node.line)

    def _repeat(self, node: nodes.Repeat, number: int, end: Block) -> None:
        builder = self._builder
        head, until = Block(f"repeat{number}"), Block(f"until{number}")
        builder.enter(head, node.line)
        self._loop_body(node.body, end, until)
        builder.resume(until, node.condition.line)
        if builder.is_open:
            self._expressions.condition(node.condition, end, head)

    def _for(self, node: nodes.For, number: int, end: Block) -> None:
        """The hidden counter is a phi, which is sound because no `goto` enters the body.

        It steps only after the test at the bottom has found it short of the last value, so it never wraps.
        """
        builder, expressions, line = self._builder, self._expressions, node.line
        reaches, is_short, advance = (
            (opcodes.GE, opcodes.GT, opcodes.SUB) if node.downward else (opcodes.LE, opcodes.LT, opcodes.ADD)
        )
        head, latch, step = Block(f"loop{number}"), Block(f"latch{number}"), Block(f"step{number}")
        first, last = expressions.value(node.first), expressions.value(node.last)
        if not _surely_runs(first, last, node.downward):
            self._compare(reaches, first, last, head, end, line)
        builder.enter(head, line)
        counter = builder.phi(first.type, [first], line)
        expressions.store(expressions.address(node.target), counter, line)
        self._loop_body(node.body, end, latch)
        builder.resume(latch, line)
        if builder.is_open:
            self._compare(is_short, counter, last, step, end, line)
            builder.start(step)
            counter.operands.append(
                builder.emit(advance, first.type, [counter, Literal(first.type, 1)], line)
            )
            builder.jump(head, line)


def _surely_runs(first: Value, last: Value, downward: bool) -> bool:
    if isinstance(first, Literal) and isinstance(last, Literal):
        return first.value >= last.value if downward else first.value <= last.value
    return False
