"""Prints statements, as blocks and jumps or as `select`."""

from collections.abc import Sequence, Set
from itertools import islice

from fuzz.edit.build import scalar_type
from fuzz.emit.aliasing import path_of
from fuzz.emit.flat import Clear, Count, Define, Guard, Trap
from fuzz.emit.llvm.expressions import ExpressionPrinter
from fuzz.emit.llvm.flags import constant
from fuzz.emit.llvm.function import Block
from fuzz.emit.llvm.integers import OPCODES, Value
from fuzz.emit.llvm.plan import Plan
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.types import is_value, value_type, width
from fuzz.emit.transcript import trap_mark
from mica.tree import nodes, walk
from mica.tree.nodes import Label, Name, Place, Statement
from mica.tree.operators import CHECKED
from mica.tree.types import BOOLEAN, FLOAT64, UINT64

_MOST_SELECTED = 8
"""The most statements in an `if` that becomes `select`."""
_MOST_CASES = 16
"""A longer range of a `case` is tested before the `switch`."""


class StatementPrinter(ExpressionPrinter):
    def __init__(self, plan: Plan, *, is_plain: bool) -> None:
        super().__init__(plan, is_plain=is_plain)
        self._labels: dict[Label, Block] = {}
        self._loops: list[dict[type, Block]] = []
        """Where `Break` and `Continue` lead in each enclosing loop."""
        self._early: dict[Statement, tuple[str | None, Value | None]] = {}
        """The address and the value of an assignment, if they were computed ahead of its condition."""

    def body(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: Statement) -> None:
        function = self.function
        match node:
            case Clear():
                self.fill(node.target, None)
            case nodes.Assign(value=source) if not is_value(source.type):
                assert isinstance(source, Place)
                self.fill(node.target, source)
            case nodes.Assign(target=target):
                address, value = self._early.pop(node, (None, None))
                address = address or self.own_address(target)
                self.store(target, value or self.value(node.value), address)
            case nodes.Invoke(call=call) if call.routine in self.plan.readers:
                (vector,) = call.arguments
                assert isinstance(vector, Place)
                reading = f"call {value_type(vector.type)} @{self.plan.names[call.routine]}()"
                self.put(vector, function.define(reading, "read"))
            case nodes.Invoke():
                self.call(node.call)
            case nodes.Write():
                self._write(node)
            case Guard(operation=nodes.Binary() as operation) if (
                operation.operator in CHECKED and not self.picks(Spelling.OPEN_CHECKS, operation)
            ):
                self._overflow_check(node, operation)
            case nodes.If() if self.pending is not None or self._is_selectable(node):
                self._select(node)
            case nodes.If():
                self._if(node)
            case nodes.While():
                self._while(node)
            case Count():
                self._count(node)
            case nodes.Case():
                self._case(node)
            case Trap():
                function.add(f"call void @Trap(ptr {self.plan.text(trap_mark(node.kind, node.line))})")
                function.end("unreachable")
            case nodes.Exit():
                function.end(f"ret {self.typed(node.value) if node.value else 'void'}")
            case nodes.Mark():
                function.enter(self._label(node.label), is_sealed=False)
            case _:
                target_block = self._destination([node])
                assert target_block, node
                function.jump(target_block)

    def _label(self, label: Label) -> Block:
        if label not in self._labels:
            self._labels[label] = self.function.block(self.plan.names[label])
        return self._labels[label]

    def _destination(self, body: Sequence[Statement]) -> Block | None:
        """Where the body leads, if it is only a jump."""
        match body:
            case [nodes.Goto(label=label)]:
                return self._label(label)
            case [nodes.Break() | nodes.Continue() as jump]:
                return self._loops[-1][type(jump)]
        return None

    def _arm(self, body: Sequence[Statement], stem: str, end: Block) -> Block:
        return self._destination(body) or (self.function.block(stem) if body else end)

    def _fill_arms(self, arms: Sequence[tuple[Block, Sequence[Statement]]], end: Block) -> None:
        for block, body in arms:
            if body and not self._destination(body):
                self.function.enter(block)
                self.body(body)
                self.function.jump(end)
        self.function.enter(end)

    def _if(self, node: nodes.If) -> None:
        end = self.function.block("end")
        yes, no = self._arm(node.then, "then", end), self._arm(node.otherwise, "else", end)
        if self.picks(Spelling.HOISTING, node.condition) and self.is_safe(node.condition):
            for first in (*node.then[:1], *node.otherwise[:1]):
                self._hoist(first)
        self.branch(node.condition, yes, no)
        self._fill_arms([(yes, node.then), (no, node.otherwise)], end)

    def _hoist(self, node: Statement) -> None:
        if isinstance(node, nodes.Assign) and is_value(node.target.type):
            steps = path_of(node.target)
            has_address = steps and all(
                self.is_safe(each.index) for each in steps if isinstance(each, nodes.Index)
            )
            with self.mode(speculating=True):
                address = self.own_address(node.target) if has_address else None
                self._early[node] = address, self.value(node.value) if self.is_safe(node.value) else None

    def _overflow_check(self, node: Guard, operation: nodes.Binary) -> None:
        left, right = self.exact(operation.left), self.exact(operation.right)
        opcode, type = OPCODES[operation.operator], value_type(operation.type)
        pair = self.with_overflow("us"[operation.type.signed] + opcode, type, left, right)
        trap, end = self.function.block("overflow"), self.function.block("end")
        self.function.branch(self.function.define(f"extractvalue {pair}, 1", "overflows"), trap, end)
        self._fill_arms([(trap, node.then)], end)
        self.reuse(pair, opcode, f"{type} {left}, {right}")

    def _is_selectable(self, node: nodes.If) -> bool:
        def is_simple(inner: Statement) -> bool:
            if isinstance(inner, nodes.Assign) and isinstance(inner.target, Name):
                return self.plan.is_unaliased(inner.target.variable) and self.is_safe(inner.value)
            return isinstance(inner, nodes.If) and self.is_safe(inner.condition)

        inner = list(islice(walk.statements([node]), 1, _MOST_SELECTED + 2))
        fits = 0 < len(inner) <= _MOST_SELECTED and all(map(is_simple, inner))
        return fits and not self.picks(Spelling.BRANCHES, node.condition)

    def _select(self, node: nodes.If) -> None:
        condition, outer, arms = self.exact(node.condition), self.pending, []
        with self.mode(speculating=True):
            for body in (node.then, node.otherwise):
                self.pending = dict(outer or {})
                self.body(body)
                ended = {walk.root_variable(each.target) for each in body if isinstance(each, Define)}
                arms.append({each: text for each, text in self.pending.items() if each not in ended})
            self.pending = outer
            for variable in arms[0] | arms[1]:
                name = Name(variable.type, variable)
                yes, no = (arm.get(variable) or self.fetch(name) for arm in arms)
                self.put(
                    name,
                    yes if yes == no else self.select(condition, self.plan.variable_type(variable), yes, no),
                )

    def _round(self, body: Sequence[Statement], again: Block, end: Block) -> None:
        self._loops.append({nodes.Break: end, nodes.Continue: again})
        self.body(body)
        self._loops.pop()

    def _count(self, node: Count) -> None:
        """A loop that ends on reaching the last value still makes a step, which may be poison."""
        function, counter, bits = self.function, node.target, self.plan.bits(node.target.variable)
        first, last = (self.resized(self.value(each), bits) for each in (node.first, node.last))
        test, body, latch, end = map(function.block, ("test", "loop", "next", "done"))
        numbers = self.plan.counted(node)
        extremes = [(min(numbers), max(numbers))] if numbers else None
        within = "us"[scalar_type(counter).signed] + ("ge" if node.downward else "le")

        def compare(predicate: str, value: str) -> str:
            return self.flagged(
                "icmp", f"{predicate} i{bits} {value}, {last}", "i1", bits, extremes, node.last
            )

        ends_at_last = node.may_end_at_type_limit or self.picks(Spelling.EQUAL_EXITS, node.last)
        is_rotated = ends_at_last or self.picks(Spelling.ROTATED, node.last)
        self.put(counter, first)
        if not is_rotated:
            function.enter(test, is_sealed=False)
        function.branch(compare(within, self.fetch(counter)), body, end)
        function.enter(body, is_sealed=not is_rotated)
        self._round(node.body, latch, end)
        if latch.predecessors:
            function.enter(latch)
        current = self.fetch(counter)
        self.put(counter, following := self._step(node, current, bits, numbers))
        if is_rotated:
            function.branch(compare("ne", current) if ends_at_last else compare(within, following), body, end)
        else:
            function.jump(test)
        function.enter(end)

    def _step(self, node: Count, counter: str, bits: int, numbers: Set[int] | None) -> str:
        opcode, operands = "sub" if node.downward else "add", f"i{bits} {counter}, 1"
        if not numbers:
            return self.checked(opcode, operands, scalar_type(node.target).signed, node.last)
        # Each step whose result is used stays between the numbers, and can wrap only at one of these edges.
        low, high = min(numbers) + node.downward, max(numbers) - (not node.downward)
        edges = (-1, 0, (1 << bits - 1) - 1, 1 << bits - 1)
        rows = [(each, 1) for each in edges if low <= each <= high]
        return self.flagged(opcode, operands, f"i{bits}", bits, rows, node.last)

    def _while(self, node: nodes.While) -> None:
        """A rotated loop tests its condition once before it begins, and then at the end of each round."""
        function = self.function
        test, body, end = function.block("test"), function.block("loop"), function.block("done")
        is_endless = isinstance(node.condition, nodes.Literal) and node.condition.value
        is_rotated = not is_endless and self.picks(Spelling.ROTATED, node.condition)
        if not is_endless and not is_rotated:
            function.enter(test, is_sealed=False)
        self.branch(node.condition, body, end)
        function.enter(body, is_sealed=not is_endless and not is_rotated)
        self._round(node.body, body if is_endless else test, end)
        if not is_rotated:
            function.jump(body if is_endless else test)
        else:
            if test.predecessors:
                function.enter(test)
            self.branch(node.condition, body, end)
        function.enter(end)

    def _case(self, node: nodes.Case) -> None:
        function, selector, bits = self.function, self.exact(node.selector), width(node.selector.type)
        end, type = function.block("end"), f"i{bits}"
        arms = [(self._arm(arm.body, "case", end), arm.body) for arm in node.arms]
        ranges = [
            (*ends, block) for arm, (block, _) in zip(node.arms, arms, strict=True) for ends in arm.ranges
        ]
        cases: list[tuple[int, Block]] = []
        for low, high, block in ranges:
            if high - low < _MOST_CASES:
                cases += [(number, block) for number in range(low, high + 1)]
                continue
            offset = function.define(f"sub {type} {selector}, {constant(low, bits)}")
            within = function.define(f"icmp ule {type} {offset}, {constant(high - low, bits)}")
            function.branch(within, block, rest := function.block("other"))
            function.enter(rest)
        seen = self.picks(Spelling.UNREACHABLE, node.selector) and self.seen(node.selector)
        is_covered = seen and all(any(low <= number <= high for low, high, _ in ranges) for number in seen)
        default = function.block("never") if is_covered else self._arm(node.otherwise, "default", end)
        listed = "".join(f"\n    {type} {constant(number, bits)}, {block}" for number, block in cases)
        function.end(
            f"switch {type} {selector}, {default} [{listed}\n  ]", default, *(each for _, each in cases)
        )
        if is_covered:
            function.enter(default)
            function.end("unreachable")
        # Even an `else` that the switch cannot reach is printed, since a `goto` may enter it.
        self._fill_arms([*arms, (function.block("default") if is_covered else default, node.otherwise)], end)

    def _write(self, node: nodes.Write) -> None:
        pattern, arguments = "", ""
        for item in [*node.items, "\n"] if node.newline else node.items:
            if isinstance(item, str):
                pattern += item.replace("%", "%%").replace("\0", "%c")
                arguments += ", i32 0" * item.count("\0")
            elif item.type is BOOLEAN:
                pattern += "%s"
                words = self.plan.text("TRUE"), self.plan.text("FALSE")
                arguments += f", ptr {self.select(self.exact(item), 'ptr', *words)}"
            elif item.type is FLOAT64:
                pattern += "<float %016llX>"
                arguments += f", i64 {self.function.define(f'call i64 @Bits({self.typed(item)})', 'bits')}"
            else:
                pattern += "%llu" if item.type is UINT64 else "%lld"
                arguments += f", i64 {self.resized(self.value(item), 64)}"
        self.function.define(
            f"call i32 (ptr, ...) @printf(ptr {self.plan.text(pattern)}{arguments})", "printed"
        )
