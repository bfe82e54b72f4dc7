"""Prints the statements of one routine."""

from collections.abc import Hashable, Mapping

from fuzz.edit import build
from fuzz.emit import transcript
from fuzz.emit.flat import Again, Block, Clear, Leave, Loop, Probe, Trap
from fuzz.emit.page import Page
from fuzz.emit.wat import lanes
from fuzz.emit.wat.expressions import ExpressionPrinter, is_harmless
from fuzz.emit.wat.memory import Region, Statics
from fuzz.emit.wat.values import constant, converted, is_value, stored, value_type
from mica.outcome import TrapKind
from mica.tree import nodes
from mica.tree.nodes import Expression, Literal, Statement
from mica.tree.types import INT32, VOID

_LONGEST_TABLE = 256


class StatementPrinter(ExpressionPrinter):
    """Prints statements. All loops use the labels `$break` and `$continue`; inner ones hide outer ones."""

    def __init__(self, names: Mapping[Hashable, str], statics: Statics, frame: Region) -> None:
        super().__init__(names, statics, frame)
        self.page = Page()

    def body(self, statements: list[Statement]) -> None:
        with self.page.indented():
            for statement in statements:
                self.statement(statement)

    def _around(self, opening: str, body: list[Statement], closing: str) -> None:
        self.page.add(opening)
        self.body(body)
        self.page.lines[-1] += closing

    def statement(self, node: Statement) -> None:
        add = self.page.add
        match node:
            case Probe():
                truncates = isinstance(node.value, nodes.Unary)
                self._note("$mark", TrapKind.RANGE if truncates else TrapKind.OVERFLOW, node.line)
                if not truncates:
                    self._note("$zero_mark", TrapKind.DIVIDE, node.line)
                add(f"(drop {self.code(node.value)})")
            case Clear():
                size = constant(node.target.type.size)
                add(f"(memory.fill {self.address(node.target)} {constant(0)} {size})")
            case nodes.Assign() if is_value(node.target.type):
                self.store(node.target, self.code(node.value))
            case nodes.Assign():
                assert isinstance(node.value, nodes.Place)
                self.store(node.target, self.address(node.value))
            case nodes.Invoke():
                add(self.code(node.call) if node.call.type is VOID else f"(drop {self.code(node.call)})")
            case nodes.Write():
                self._write(str(node.items[0]))
            case nodes.If():
                self._if(node)
            case nodes.Case():
                self._case(node)
            case Block():
                self._around(f"(block ${self.names[node.label]}", node.body, ")")
            case Loop():
                label = self.names[node.label]
                self._around(f"(loop ${label}", node.body, f" (br ${label}))")
            case nodes.While():
                endless = isinstance(node.condition, Literal) and node.condition.value
                test = "" if endless else f" (br_if $break {self.code(build.negation(node.condition))})"
                self._around(f"(block $break (loop $continue{test}", node.body, " (br $continue)))")
            case nodes.Repeat():
                self._around("(block $break (loop $repeat (block $continue", node.body, ")")
                add(f"  (br_if $repeat {self.code(build.negation(node.condition))})))")
            case Trap():
                self._note("$mark", node.kind, node.line)
                if node.kind is TrapKind.DIVIDE:
                    # A script passes 2 for every `divide`, whether the engine or a guard gave it.
                    self._note("$zero_mark", node.kind, node.line)
                add("(unreachable)")
            case nodes.Exit():
                opcode = "br $exit" if self.frame.offsets else "return"
                add(f"({opcode} {self.code(node.value)})" if node.value else f"({opcode})")
            case Leave() | Again():
                add(f"(br ${self.names[node.label]})")
            case _:
                assert isinstance(node, nodes.Break | nodes.Continue)
                add("(br $break)" if isinstance(node, nodes.Break) else "(br $continue)")

    def store(self, place: nodes.Place, value: str) -> None:
        """The value of an array or a record is the address to copy it from."""
        if variable := self.register(place):
            self.page.add(f"({self.access('set', variable)} {value})")
        elif isinstance(place, nodes.Index) and self.is_lane_of_register(place):
            old, lane = self.code(place.base), build.scalar_type(place)
            if isinstance(place.index, Literal):
                self.store(place.base, lanes.replaced(old, int(place.index.value), lane, value))
            else:
                self.store(place.base, lanes.replaced_at(old, self.index(place), lane, value))
        elif is_value(place.type):
            self.page.add(stored(place.type, *self.offset_and_address(place), value))
        else:
            self.page.add(f"(memory.copy {self.address(place)} {value} {constant(place.type.size)})")

    def _note(self, variable: str, kind: TrapKind, line: int) -> None:
        """Points the variable at the mark to print if a trap follows. Its first byte is its length."""
        mark = transcript.trap_mark(kind, line)
        address = self.statics.text(f"{len(mark) + 1:c}{mark}\n".encode())
        self.page.add(f"(global.set {variable} {constant(address)}) ;; {mark}")

    def _write(self, text: str) -> None:
        if len(data := text.encode()) == 1:
            self.page.add(f"(call $write_byte {constant(data[0])})")
        else:
            self.page.add(f"(call $write_text {constant(self.statics.text(data))} {constant(len(data))})")

    def _if(self, node: nodes.If) -> None:
        condition = self.code(node.condition)
        if choice := self._choice(node):
            target, then, otherwise = choice
            self.store(target, f"(select {self.code(then)} {self.code(otherwise)} {condition})")
        elif node.otherwise:
            self._around(f"(if {condition} (then", node.then, ")")
            self._around("(else", node.otherwise, "))")
        else:
            self._around(f"(if {condition} (then", node.then, "))")

    def _choice(self, node: nodes.If) -> tuple[nodes.Place, Expression, Expression] | None:
        """An `if` that only picks a variable's value becomes `select`, which no engine would make of it."""
        steps = [*node.then, *node.otherwise]
        stores = [each for each in steps if isinstance(each, nodes.Assign) and not isinstance(each, Probe)]
        if len(node.then) != 1 or len(steps) > 2 or stores != steps:
            return None
        targets = {self.register(each.target) for each in stores}
        if None in targets or len(targets) > 1:
            return None
        if not all(map(is_harmless, [node.condition, *(each.value for each in stores)])):
            return None
        return stores[0].target, stores[0].value, stores[1].value if node.otherwise else stores[0].target

    def _case(self, node: nodes.Case) -> None:
        arms = " ".join(f"(block $arm.{number}" for number in reversed(range(len(node.arms))))
        self.page.add(f"(block $case (block $otherwise {arms}")
        with self.page.indented():
            for line in self._dispatch(node):
                self.page.add(line)
        for arm in node.arms:
            self._around(")", arm.body, " (br $case)")
        self._around(")", node.otherwise, ")")

    def _dispatch(self, node: nodes.Case) -> list[str]:
        """Jumps to a `case`'s arm. One unsigned comparison tests a range, since lower values wrap."""
        type = build.scalar_type(node.selector)
        kind, local = value_type(type), self.scratch_local(type)
        ranges = sorted(
            (*each, f"$arm.{number}") for number, arm in enumerate(node.arms) for each in arm.ranges
        )
        lines = [f"(local.set {local} {self.code(node.selector)})"]

        def distance(low: int) -> str:
            return f"({kind}.sub (local.get {local}) {constant(low, type)})"

        first, last = ranges[0][0], ranges[-1][1]
        if last - first >= _LONGEST_TABLE:
            for low, high, label in ranges:
                lines.append(f"(br_if {label} ({kind}.le_u {distance(low)} {constant(high - low, type)}))")
            return [*lines, "(br $otherwise)"]
        labels = {value: label for low, high, label in ranges for value in range(low, high + 1)}
        table = " ".join(labels.get(value, "$otherwise") for value in range(first, last + 2))
        if type.bits == 64:
            lines.append(f"(br_if $otherwise (i64.gt_u {distance(first)} {constant(last - first, type)}))")
        return [*lines, f"(br_table {table} {converted(distance(first), type, INT32)})"]
