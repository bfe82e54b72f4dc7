"""Tries a kernel on its candidate inputs in the reference, and keeps the calls that are worth making."""

from collections import Counter
from dataclasses import dataclass, replace

from fuzz.generate.core.choices import Choices
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.values import input_tuples, is_exhaustive
from mica.outcome import Access
from mica.reference.evaluator import CODECS, Trapped
from mica.reference.interpreter import Interpreter, OutOf
from mica.tree import nodes, walk
from mica.tree.nodes import Number, Statement
from mica.tree.types import BOOLEAN, Array, Scalar

_STEPS_PER_CALL = 100
_STEPS_TO_WRAP_A_BYTE = 1500
"""A kernel's first call that needs more than the usual steps is given this many, if its type is a byte."""
_STEPS_PER_KERNEL = 500
"""After these, which count the calls that were left out too, a kernel with loops gets no more inputs."""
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


def with_calls(kernel: Kernel, choices: Choices, *, may_trap: bool) -> list[tuple[Kernel, list[Call]]]:
    """The kernel with its calls, or several kernels if its variants trap on different inputs."""
    types = [each.type for each in kernel.routine.parameters if isinstance(each.type, Scalar)]
    tuples = input_tuples(choices, types, _literals(kernel))
    traps = _TrapQuota(may_trap, unlimited=is_exhaustive(types))
    if kernel.variants:
        found = _split_by_traps(kernel, tuples, traps)
    else:
        found = [(kernel, _calls_in_turn(kernel, tuples, traps, is_byte=bool(types) and types[0].size == 1))]
    return [entry for entry in found if entry[1]]


@dataclass(slots=True)
class _TrapQuota:
    may_trap: bool
    unlimited: bool

    def admits(self, call: Call, taken: Counter[object]) -> bool:
        if call.trap is None:
            return True
        site = call.trap.node, call.trap.kind
        has_room = self.unlimited or (taken[site] < _TRAPS_PER_SITE and taken.total() < _TRAPS_PER_KERNEL)
        taken[site] += has_room
        return has_room and self.may_trap


def _calls_in_turn(
    kernel: Kernel, tuples: list[tuple[Number, ...]], traps: _TrapQuota, is_byte: bool
) -> list[Call]:
    """The kernel's globals last from one call to the next, until a trap ends the run."""
    reference, body = _Reference(kernel), kernel.routine.body
    calls: list[Call] = []
    taken: Counter[object] = Counter()
    budget, may_be_long = _STEPS_PER_KERNEL * (4 if traps.unlimited else 1), is_byte
    for arguments in tuples:
        before = [bytes(memory) for memory in reference.globals]
        call = reference.call(body, arguments, _STEPS_PER_CALL)
        if call is None and may_be_long:
            may_be_long, budget = False, budget + _STEPS_TO_WRAP_A_BYTE
            reference.restore(before)
            call = reference.call(body, arguments, _STEPS_TO_WRAP_A_BYTE)
        if call is None or not traps.admits(call, taken):
            reference.restore(before)
        else:
            calls.append(call)
            if call.trap:
                reference.restore([bytes(len(memory)) for memory in before])
        if (reference.steps > budget and kernel.loops) or len(calls) == kernel.most_calls:
            break
    return calls


def _split_by_traps(
    kernel: Kernel, tuples: list[tuple[Number, ...]], traps: _TrapQuota
) -> list[tuple[Kernel, list[Call]]]:
    """Variants stay together only if they trap on the same inputs, so that a trap in one hides no other."""
    reference = _Reference(kernel)
    results = [reference.calls(variant.statements, tuples) for variant in kernel.variants]
    groups: dict[tuple[bool, ...], list[int]] = {}
    for number, own in enumerate(results):
        groups.setdefault(tuple([call.trap is None for call in own]), []).append(number)
    split = []
    for members in groups.values():
        calls = []
        taken: Counter[object] = Counter()
        for first, *others in zip(*(results[number] for number in members), strict=True):
            if traps.admits(first, taken):
                calls.append(first)
                for other in () if first.trap else others:
                    first.output += other.output
                    first.steps += other.steps
        variants = [kernel.variants[number] for number in members]
        routine = replace(kernel.routine, body=[each for variant in variants for each in variant.statements])
        split.append((Kernel([], routine, variants), calls))
    return split


def _literals(kernel: Kernel) -> list[Number]:
    """The kernel's numeric literals, and the bounds of the arrays that it uses."""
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
        routine = kernel.routine
        super().__init__(nodes.Program("", [*kernel.declarations, routine], []), "")
        self.globals = [
            self._allocate(each) for each in kernel.declarations if isinstance(each, nodes.Variable)
        ]
        self._locals = [
            self._allocate(each) for each in routine.declarations if isinstance(each, nodes.Variable)
        ]
        self._parameters = [
            (CODECS[each.type].pack_into, self._allocate(each)) for each in routine.parameters
        ]

    def call(self, body: list[Statement], arguments: tuple[Number, ...], most_steps: int) -> Call | None:
        """None if it does not end within the steps."""
        for (store, memory), value in zip(self._parameters, arguments, strict=True):
            store(memory, 0, value)
        for memory in self._locals:
            memory[:] = bytes(len(memory))
        self.output, self.accesses, self.written, self._depth = [], [], 0, 0
        start, trap = self.steps, None
        self.max_steps = self._next_check = start + most_steps
        try:
            self._sequence(body)
        except Trapped as trapped:
            trap = trapped.with_traceback(None)
        except OutOf:
            return None
        return Call(arguments, "".join(self.output), self.accesses, self.steps - start, trap)

    def calls(self, body: list[Statement], tuples: list[tuple[Number, ...]]) -> list[Call]:
        """Runs a body without loops, which always ends, on each tuple."""
        return [call for arguments in tuples if (call := self.call(body, arguments, 1 << 30))]

    def restore(self, contents: list[bytes]) -> None:
        for memory, content in zip(self.globals, contents, strict=True):
            memory[:] = content

    def _allocate(self, variable: nodes.Variable) -> bytearray:
        self.addresses[variable] = (memory := bytearray(variable.type.size)), 0
        return memory
