"""The range of each integer value, at each place where it is used, and the checks that cannot fail.

A value has a span where it is defined. A comparison or a passed check narrows that in the blocks that it
dominates. A conversion that keeps the value shares its operand's spans, so a test of either narrows both.

A `for` counter is bounded by its first value and its limit directly. What else a back edge brings to a phi
is found by walking the function again: assume nothing, widen until the assumption holds, then narrow.
"""

from bisect import bisect_right

from mica.analysis.conditions import comparisons, mirrored
from mica.analysis.flow import Flow
from mica.analysis.induction import Induction, find_induction
from mica.analysis.intervals import EXACT_RESULT, Span, join, magnitude, meet, related, within
from mica.analysis.loops import Loops
from mica.ir.model import Block, Instruction, Literal, Value
from mica.ir.opcodes import BOUNDS, CONVERT, DIV, MOD, MUL, RANDOM, SHL, SHR

_WIDENINGS = 6
_NARROWINGS = 3
_EXPRESSION_DEPTH = 4
_TRACKED = frozenset([*EXACT_RESULT, BOUNDS, RANDOM])


class Ranges:
    def __init__(self, flow: Flow, loops: Loops) -> None:
        self.needless: list[Instruction] = []
        """The checked instructions that cannot trap where they stand."""
        self._flow = flow
        self._spans: dict[Value, Span] = {}
        self._subjects: dict[Value, Value] = {}
        """The operand that each value-keeping conversion stands for."""
        self._narrowed: dict[Value, tuple[list[int], list[Span]]] = {}
        """A value's span as a step function of the block's position: where each step starts, and its span."""
        self._carried: dict[Instruction, Span] = {}
        """What each phi's back edges are taken to bring."""
        self._cyclic: list[Instruction] = []
        found = [find_induction(loop, flow) for loop in loops.inner_first]
        self._inductions: dict[Instruction, Induction] = {each.counter: each for each in found if each}
        self._work = [
            [
                instruction
                for instruction in block.instructions
                if instruction.opcode in _TRACKED
                and (instruction.type.is_integer or instruction.opcode is BOUNDS)
                and not instruction.retired
            ]
            for block in flow.order
        ]
        self._solve()

    def at_end(self, value: Value, block: Block) -> Span:
        """The value's span at the end of a block in which it is available."""
        return self._reconsidered(value, self._flow.position[block], _EXPRESSION_DEPTH)

    def move(self, instruction: Instruction, block: Block) -> None:
        """Take an instruction to run at the end of a dominator, where its old guards no longer hold."""
        if instruction.opcode in _TRACKED and (instruction.type.is_integer or instruction.opcode is BOUNDS):
            self._narrowed.pop(instruction, None)
            self._subjects.pop(instruction, None)
            self._evaluate(instruction, self._flow.position[block])

    def _solve(self) -> None:
        self._walk()
        widenings = 0
        while self._widen(give_up=widenings >= _WIDENINGS):
            widenings += 1
            self._walk()
        # From here on the spans are true, and so is whatever is computed from them.
        # A phi that was never widened is covered only by its other inputs, which are about to narrow.
        for phi in self._cyclic:
            self._carried.setdefault(phi, self._brought_back(phi))
        for _ in range(_NARROWINGS):
            if not self._tighten():
                break
            self._walk()

    def _widen(self, *, give_up: bool) -> bool:
        """Open each end of a phi's span that its back edges exceed. False if there was none."""
        exceeded = False
        for phi in self._cyclic:
            low, high = self._spans[phi]
            brought = self._brought_back(phi)
            if not within(brought, low, high):
                exceeded = True
                self._carried[phi] = (
                    phi.type.low if brought[0] < low else low,
                    phi.type.high if brought[1] > high else high,
                )
        if exceeded and give_up:
            self._carried = {phi: (phi.type.low, phi.type.high) for phi in self._cyclic}
        return exceeded

    def _tighten(self) -> bool:
        tighter = False
        for phi, carried in self._carried.items():
            low, high = self._carried[phi] = self._brought_back(phi)
            tighter |= low > carried[0] == phi.type.low or high < carried[1] == phi.type.high
        return tighter

    def _brought_back(self, phi: Instruction) -> Span:
        position = self._flow.position
        block = phi.block
        spans = [
            self._on_edge(value, source, block)
            for source, value in zip(block.predecessors, phi.operands, strict=True)
            if position[source] >= position[block]
        ]
        return meet((min(spans)[0], max(high for _, high in spans)), (phi.type.low, phi.type.high))

    def _walk(self) -> None:
        self.needless, self._cyclic = [], []
        self._subjects, self._narrowed = {}, {}
        flow = self._flow
        for position, block in enumerate(flow.order):
            for phi in block.phis:
                if phi.type.is_integer and not phi.retired:
                    self._spans[phi] = self._merge(phi, position)
            source = flow.order[flow.parents[position]]
            if len(source.successors) > 1 and flow.sole_entry(block) is source:
                for value, span in self._implied(source, block):
                    self._narrow(value, span, position)
            for instruction in self._work[position]:
                if self._evaluate(instruction, position) and instruction.checked:
                    self.needless.append(instruction)

    def _merge(self, phi: Instruction, position: int) -> Span:
        block, positions = phi.block, self._flow.position
        low, high = phi.type.high, phi.type.low
        is_cyclic = False
        for source, value in zip(block.predecessors, phi.operands, strict=True):
            if positions[source] < position:
                least, most = self._on_edge(value, source, block)
                if least < low:
                    low = least
                if most > high:
                    high = most
            else:
                is_cyclic = True
        if not is_cyclic:
            return low, high
        if induction := self._inductions.get(phi):
            # The limit is as the guard before the loop left it.
            guard, last = self._flow.sole_entry(block), induction.limit
            limit = self._on_edge(last, guard, block) if guard else self._at(last, position)
            return (low, max(high, limit[1])) if induction.upward else (min(low, limit[0]), high)
        self._cyclic.append(phi)
        return join((low, high), self._carried.get(phi, (low, high)))

    def _at(self, value: Value, position: int) -> Span:
        if type(value) is Literal:
            return value.value, value.value  # type: ignore[return-value]
        value = self._subjects.get(value, value)
        if value in self._narrowed:
            starts, spans = self._narrowed[value]
            return spans[bisect_right(starts, position) - 1]
        return self._spans.get(value) or (value.type.low, value.type.high)

    def _on_edge(self, value: Value, source: Block, target: Block) -> Span:
        span = self._at(value, self._flow.position[source])
        if len(source.successors) > 1 and type(value) is not Literal:
            subject = self._subjects.get(value, value)
            for tested, narrowed in self._implied(source, target):
                if self._subjects.get(tested, tested) is subject:
                    span = _narrower(span, narrowed)
        return span

    def _implied(self, source: Block, target: Block) -> list[tuple[Value, Span]]:
        """The spans that the comparisons on an edge give their two sides."""
        position = self._flow.position[source]
        implied = []
        for left, relation, right in comparisons(source, target):
            if left.type.is_integer:
                first, second = self._at(left, position), self._at(right, position)
                if type(left) is not Literal:
                    implied.append((left, _satisfying(first, relation, second, left)))
                if type(right) is not Literal:
                    implied.append((right, _satisfying(second, mirrored(relation), first, right)))
        return implied

    def _narrow(self, value: Value, span: Span, position: int) -> None:
        """From here on, and in the blocks that this one dominates, the value is in the span."""
        if type(value) is Literal:
            return
        before = self._at(value, position)
        span = _narrower(before, span)
        if span == before:
            return
        value = self._subjects.get(value, value)
        if value not in self._narrowed:
            self._narrowed[value] = ([0], [before])
        starts, spans = self._narrowed[value]
        for start in (self._flow.ends[position], position):
            step = bisect_right(starts, start) - 1
            if starts[step] != start:
                step += 1
                starts.insert(step, start)
                spans.insert(step, spans[step - 1])
        spans[step] = span

    def _evaluate(self, instruction: Instruction, position: int) -> bool:
        """Note the instruction's span and what passing its check proves. True if it cannot trap here."""
        opcode, operands, result = instruction.opcode, instruction.operands, instruction.type
        first = self._at(operands[0], position)
        if opcode is BOUNDS:
            low, high = instruction.detail.low, instruction.detail.high
            if within(first, low, high):
                return True
            is_safe = within(self._reconsidered(operands[0], position, _EXPRESSION_DEPTH), low, high)
            if instruction.checked:
                self._narrow(operands[0], (low, high), position)
            return is_safe
        if opcode is RANDOM:
            self._spans[instruction] = (0, max(first[1] - 1, 0))
            return False

        last = self._at(operands[1], position) if len(operands) > 1 else first
        exact = _exact(instruction, first, last)
        fits = result.low <= exact[0] and exact[1] <= result.high
        self._spans[instruction] = exact if fits else _overflowed(instruction, exact)
        if opcode is CONVERT:
            if (fits or instruction.checked) and type(operands[0]) is not Literal:
                if not fits:
                    self._narrow(operands[0], (result.low, result.high), position)
                self._subjects[instruction] = self._subjects.get(operands[0], operands[0])
        elif opcode is DIV or opcode is MOD:
            return fits and (last[0] > 0 or last[1] < 0)
        elif (opcode is SHL or opcode is SHR) and not within(last, 0, result.bits - 1):
            if instruction.checked:
                self._narrow(operands[1], (0, result.bits - 1), position)
            return False
        return fits

    def _reconsidered(self, value: Value, position: int, depth: int) -> Span:
        """The span of an expression, using what has been learnt about its operands since it was computed."""
        span = self._at(value, position)
        if depth and type(value) is Instruction and value.opcode in EXACT_RESULT and value.type.is_integer:
            spans = [self._reconsidered(operand, position, depth - 1) for operand in value.operands]
            exact = _exact(value, spans[0], spans[-1])
            if not within(exact, value.type.low, value.type.high):
                exact = _overflowed(value, exact)
            return _narrower(span, exact)
        return span


def _exact(instruction: Instruction, first: Span, last: Span) -> Span:
    if instruction.opcode is MUL and instruction.operands[0] is instruction.operands[1]:
        first = last = magnitude(first)
    return EXACT_RESULT[instruction.opcode](first, last, instruction.type)


def _overflowed(instruction: Instruction, exact: Span) -> Span:
    """A checked operation gives only the results that fit. A wrapping one may give any."""
    whole = (instruction.type.low, instruction.type.high)
    low, high = meet(exact, whole)
    return (low, high) if instruction.checked and low <= high else whole


def _satisfying(span: Span, relation: int, other: Span, value: Value) -> Span:
    """On an edge that cannot be taken any span is true, and the comparison alone gives the most useful."""
    low, high = related(span, relation, other)
    if low > high:
        low, high = related((value.type.low, value.type.high), relation, other)
    return (low, high) if low <= high else span


def _narrower(span: Span, fact: Span) -> Span:
    """The two contradict each other only in code that never runs, where the newer is as true as any."""
    low, high = meet(span, fact)
    return (low, high) if low <= high else fact
