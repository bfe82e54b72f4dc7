"""Tries a kernel on its candidate inputs in the reference, and keeps the calls that are worth making."""

from collections import Counter
from dataclasses import dataclass

from fuzz.generate.core.choices import Choices
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.values import input_tuples, is_exhaustive
from mica.outcome import Access
from mica.reference.evaluator import CODECS, Trapped
from mica.reference.interpreter import Interpreter, OutOf
from mica.tree import nodes, walk
from mica.tree.nodes import Number
from mica.tree.types import BOOLEAN, Array, Scalar

_STEPS_PER_CALL = 120
_STEPS_TO_WRAP_A_BYTE = 1500
"""A kernel's first call that needs more than the usual steps is given this many, if its type is a byte."""
_STEPS_PER_KERNEL = 700
"""After these, which count the calls that were left out too, a kernel gets no more inputs."""
_TRAPS_PER_SITE = 3
_TRAPS_PER_KERNEL = 8
"""A trap ends the run, and a new run costs far more than a call."""


@dataclass(slots=True)
class Call:
    """One that the reference finished, with what it did."""

    arguments: tuple[Number, ...]
    output: str
    accesses: list[Access]
    steps: int
    trap: Trapped | None


def choose_calls(kernel: Kernel, choices: Choices, *, may_trap: bool) -> list[Call]:
    """In order, since the kernel's globals last from one call to the next until a trap ends the run."""
    types = [each.type for each in kernel.routine.parameters if isinstance(each.type, Scalar)]
    exhaustive, reference = is_exhaustive(types), _Reference(kernel)
    has_long_call = not types or types[0].size > 1
    calls: list[Call] = []
    traps: Counter[object] = Counter()
    for arguments in input_tuples(choices, types, _literals(kernel)):
        if reference.steps > _STEPS_PER_KERNEL * (4 if exhaustive else 1):
            break
        before = [bytes(memory) for memory in reference.globals]
        call = reference.call(arguments, _STEPS_PER_CALL)
        if call is None and not has_long_call:
            has_long_call, steps = True, reference.steps
            reference.restore(before)
            call = reference.call(arguments, _STEPS_TO_WRAP_A_BYTE)
            reference.steps = steps
        if call and call.trap:
            site = call.trap.node, call.trap.kind
            wanted = exhaustive or (traps[site] < _TRAPS_PER_SITE and traps.total() < _TRAPS_PER_KERNEL)
            if may_trap and wanted:
                traps[site] += 1
                before = [bytes(len(memory)) for memory in before]
                calls.append(call)
        elif call:
            calls.append(call)
            continue
        reference.restore(before)
    return calls


def _literals(kernel: Kernel) -> list[Number]:
    """With the bounds of the arrays that it indexes."""
    found: list[Number] = []
    for routine in (*kernel.declarations, kernel.routine):
        for node in walk.expressions_in(routine.body) if isinstance(routine, nodes.Routine) else ():
            if isinstance(node, nodes.Literal) and node.type is not BOOLEAN:
                found.append(node.value)
            elif isinstance(node.type, Array):
                found += node.type.low, node.type.high
    return found


class _Reference(Interpreter):
    """Calls the kernel directly, which costs far less than reading its number and arguments would."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(nodes.Program("", [*kernel.declarations, kernel.routine], []), "")
        routine = self._routine = kernel.routine
        self.globals = [
            self._allocate(each) for each in kernel.declarations if isinstance(each, nodes.Variable)
        ]
        self._locals = [
            self._allocate(each) for each in routine.declarations if isinstance(each, nodes.Variable)
        ]
        self._parameters = [(CODECS[each.type], self._allocate(each)) for each in routine.parameters]

    def call(self, arguments: tuple[Number, ...], most_steps: int) -> Call | None:
        """None if it does not end within the steps."""
        for (codec, memory), value in zip(self._parameters, arguments, strict=True):
            codec.pack_into(memory, 0, value)
        for memory in self._locals:
            memory[:] = bytes(len(memory))
        self.output, self.accesses, self.written, self._depth = [], [], 0, 0
        start, trap = self.steps, None
        self.max_steps = self._next_check = start + most_steps
        try:
            self._sequence(self._routine.body)
        except Trapped as trapped:
            trap = trapped.with_traceback(None)
        except OutOf:
            return None
        return Call(arguments, "".join(self.output), self.accesses, self.steps - start, trap)

    def restore(self, contents: list[bytes]) -> None:
        for memory, content in zip(self.globals, contents, strict=True):
            memory[:] = content

    def _allocate(self, variable: nodes.Variable) -> bytearray:
        self.addresses[variable] = (memory := bytearray(variable.type.size)), 0
        return memory
