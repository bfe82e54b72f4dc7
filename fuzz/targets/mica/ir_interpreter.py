"""Runs Mica's IR directly: to find the stage that broke a program, and to test what the analyses claim.

Each instruction becomes a closure over a list of registers the first time that its block runs.
"""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from fuzz.targets.mica.ir_operations import BrokenPromise, Trapped, fail, operation
from mica.ir import opcodes as op
from mica.ir.model import Block, Function, Instruction, Literal, Module, Slot, Value
from mica.limits import CALL_DEPTH, deep_recursion
from mica.outcome import Access, Outcome, Trap, TrapKind
from mica.reference import arithmetic
from mica.reference.evaluator import CODECS

Registers: TypeAlias = list[Any]
Step: TypeAlias = Callable[[Registers], None]
RegisterOf: TypeAlias = dict[Value, int]


class Unfinished(Exception):
    """The run used up its blocks or its stack."""


class Monitor:
    """Watches runs. The first three methods are asked once for each place, and give steps to run there."""

    claims = 0
    """How many claims it has found to test so far."""

    def after(self, function: Function, instruction: Instruction, register: RegisterOf) -> Iterable[Step]:
        return ()

    def at_end(self, function: Function, block: Block, register: RegisterOf) -> Iterable[Step]:
        return ()

    def on_edge(
        self, function: Function, source: Block, target: Block, register: RegisterOf
    ) -> Iterable[Step]:
        """The steps run before the target's phis take their new values."""
        return ()

    def entered(self, function: Function, registers: Registers, register: RegisterOf) -> None:
        """A call begins, or the main program does."""

    def left(self, function: Function, result: Any, trap: Trapped | None) -> None:
        """The latest call has returned, or a trap has ended it."""


def interpret_ir(module: Module, input_text: str, max_blocks: int) -> Outcome | None:
    """Runs the IR on one input. Returns None if the IR breaks a promise or does not end."""
    try:
        return Machine(module).run(input_text, max_blocks)
    except (BrokenPromise, Unfinished):
        return None


@dataclass(slots=True)
class _Edge:
    target: Block
    steps: list[Step]
    copies: list[tuple[int, int]]
    """The register of each phi, and that of its input on this edge."""


@dataclass(slots=True)
class _Code:
    """One block, ready to run."""

    steps: list[Step]
    operand: int | None
    """The register of the branch's condition or of the returned value."""
    edges: list[_Edge]


class Machine:
    def __init__(self, module: Module, monitors: Sequence[Monitor] = ()) -> None:
        self.blocks_left = 0
        self._module, self._monitors = module, monitors
        self._globals = {slot: bytearray(slot.shape.size) for slot in module.globals}
        self._layouts: dict[Function, tuple[RegisterOf, Registers]] = {}
        self._code: dict[Block, _Code] = {}

    def run(self, input_text: str, max_blocks: int) -> Outcome:
        """Raises `BrokenPromise`, `Unfinished`, or whatever a monitor raises."""
        self.blocks_left = max_blocks
        self._tokens = iter(re.findall(r"\S+", input_text, re.ASCII))
        self._random_state = self._depth = 0
        self._output = io.StringIO()
        self._accesses: list[Access] = []
        for memory in self._globals.values():
            memory[:] = bytes(len(memory))
        trap = None
        try:
            with deep_recursion():
                self._call(self._module.functions[-1], [])
        except Trapped as trapped:
            trap = Trap(trapped.kind, trapped.instruction.line)
        return Outcome(self._output.getvalue(), tuple(self._accesses), trap)

    def _call(self, function: Function, arguments: list[Any]) -> Any:
        if self._depth > CALL_DEPTH:
            raise Unfinished
        register, initial = self._layouts.get(function) or self._lay_out(function)
        registers = initial.copy()
        registers[: len(arguments)] = arguments
        for slot in function.slots:
            registers[register[slot]] = bytearray(slot.shape.size), 0
        for monitor in self._monitors:
            monitor.entered(function, registers, register)
        self._depth += 1
        try:
            result = self._execute(function, registers)
        except Trapped as trapped:
            for monitor in self._monitors:
                monitor.left(function, None, trapped)
            raise
        self._depth -= 1
        for monitor in self._monitors:
            monitor.left(function, result, None)
        return result

    def _execute(self, function: Function, registers: Registers) -> Any:
        block, compiled = function.blocks[0], self._code
        while self.blocks_left > 0:
            self.blocks_left -= 1
            code = compiled.get(block) or self._compile(function, block)
            for step in code.steps:
                step(registers)
            if not code.edges:
                return None if code.operand is None else registers[code.operand]
            edge = code.edges[code.operand is not None and not registers[code.operand]]
            for step in edge.steps:
                step(registers)
            if edge.copies:
                for phi, value in [(phi, registers[source]) for phi, source in edge.copies]:
                    registers[phi] = value
            block = edge.target
        raise Unfinished

    def _lay_out(self, function: Function) -> tuple[RegisterOf, Registers]:
        """Gives every value a register, the parameters first. Those of literals and globals are filled in."""
        values: list[Value] = [*function.parameters, *function.slots]
        for block in function.blocks:
            for instruction in (*block.phis, *block.instructions):
                values += instruction, *instruction.operands
        register = {value: number for number, value in enumerate(dict.fromkeys([*values, *self._globals]))}
        initial: Registers = [value.value if type(value) is Literal else None for value in register]
        for slot, memory in self._globals.items():
            initial[register[slot]] = memory, 0
        self._layouts[function] = register, initial
        return register, initial

    def _compile(self, function: Function, block: Block) -> _Code:
        register, monitors = self._layouts[function][0], self._monitors
        steps: list[Step] = []
        for instruction in block.instructions[:-1]:
            if not instruction.retired:
                steps.append(self._step(instruction, register))
                for monitor in monitors:
                    steps += monitor.after(function, instruction, register)
        for monitor in monitors:
            steps += monitor.at_end(function, block, register)
        edges = []
        for target in block.successors:
            at = target.predecessors.index(block)
            copies = [(register[phi], register[phi.operands[at]]) for phi in target.phis if not phi.retired]
            checks = [step for each in monitors for step in each.on_edge(function, block, target, register)]
            edges.append(_Edge(target, checks, copies))
        operands = block.instructions[-1].operands
        self._code[block] = code = _Code(steps, register[operands[0]] if operands else None, edges)
        return code

    def _step(self, instruction: Instruction, register: RegisterOf) -> Step:
        result, operands = register[instruction], [register[value] for value in instruction.operands]
        if instruction.opcode is op.CALL:

            def call(registers: Registers) -> None:
                registers[result] = self._call(instruction.detail, [registers[each] for each in operands])

            return call
        compute = self._observable(instruction) if instruction.opcode.observable else operation(instruction)
        first, last = (operands[0], operands[-1]) if operands else (result, result)

        def step(registers: Registers) -> None:
            registers[result] = compute(registers[first], registers[last])

        return step

    def _observable(self, instruction: Instruction) -> Callable[[Any, Any], Any]:
        def read(*_: object) -> Any:
            number = arithmetic.parse_number(next(self._tokens, "0"), instruction.type)
            return fail(instruction, TrapKind.RANGE) if number is None else number

        def random(bound: int, _: int) -> Any:
            self._random_state, drawn = arithmetic.split_mix(self._random_state)
            return drawn % bound if bound > 0 else fail(instruction, TrapKind.RANGE, bound)

        def access(address: tuple[bytearray, int], stored: Any) -> Any:
            slot, is_write = instruction.operands[0], len(instruction.operands) > 1
            assert isinstance(slot, Slot)
            scalar: Any = slot.shape
            if is_write:
                CODECS[scalar].pack_into(address[0], 0, stored)
            (number,) = CODECS[scalar].unpack_from(address[0])
            self._accesses.append(
                Access(self._output.tell(), is_write, slot.name, arithmetic.show(number, scalar))
            )
            return number

        match instruction.opcode:
            case op.WRITE:
                type = instruction.operands[0].type
                return lambda value, _: self._output.write(arithmetic.show(value, type))
            case op.WRITE_TEXT:
                return lambda *_: self._output.write(instruction.detail)
            case op.READ:
                return read
            case op.RANDOM:
                return random
        return access
