"""What a call may do, inferred over the call graph."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf

from mica.analysis.flow import Flow
from mica.analysis.induction import find_induction
from mica.analysis.loops import Loops
from mica.analysis.places import ANYWHERE, Place, is_shared, place_of
from mica.graph.dominators import reverse_postorder
from mica.ir.model import ADDRESS, Function, Instruction, Parameter
from mica.ir.opcodes import CALL

_MOST_PLACES = 64
"""A routine that touches more places than this is taken to touch the whole of each of those variables."""
_MOST_VARIABLES = 256
"""And past this many variables, anything. Both limits keep a long chain of calls from taking square time."""


class Purity(StrEnum):
    PURE = "pure"
    READONLY = "readonly"
    IMPURE = "impure"


@dataclass(frozen=True, slots=True)
class Effects:
    """A routine's own variables, its copies of arrays and records among them, are no part of its effects."""

    reads: frozenset[Place]
    writes: frozenset[Place]
    observable: bool
    """It does input or output, calls `random`, or accesses a volatile or atomic variable."""
    barrier: bool
    may_trap: bool
    may_not_return: bool
    """It reaches a recursion, or a loop that is not counted."""
    steps: float = field(compare=False)
    """At most this many instructions run in one call. Infinite if it has a loop or recurses."""

    @property
    def purity(self) -> Purity:
        if self.writes or self.observable:
            return Purity.IMPURE
        return Purity.READONLY if self.reads else Purity.PURE


Arguments = dict[Parameter, Place]


@dataclass(frozen=True, slots=True)
class Summary:
    """What a function's own instructions do, and the calls among them."""

    own: Effects
    calls: list[tuple[Function, Arguments]]


def arguments_of(call: Instruction) -> Arguments:
    """The place behind each of the call's address arguments."""
    return {
        parameter: place_of(argument)
        for parameter, argument in zip(call.detail.parameters, call.operands, strict=True)
        if argument.type is ADDRESS
    }


def at_call(places: Iterable[Place], arguments: Arguments) -> list[Place]:
    """A callee's places as its caller names them."""
    translated = []
    for place in places:
        if type(place[0]) is Parameter:
            argument = arguments[place[0]]
            place = ANYWHERE if argument == ANYWHERE else argument + place[1:]
        translated.append(place)
    return translated


def summarize(function: Function, flow: Flow, loops: Loops) -> Summary:
    reads: set[Place] = set()
    writes: set[Place] = set()
    calls = []
    observable = barrier = may_trap = False
    steps = 0
    for block in function.blocks:
        for instruction in block.instructions:
            if instruction.retired:
                continue
            steps += 1
            opcode = instruction.opcode
            if instruction.checked:
                may_trap = True
            if opcode.reads:
                reads.add(place_of(instruction.operands[-1]))
            if opcode.writes:
                writes.add(place_of(instruction.operands[0]))
            elif opcode.observable:
                observable = True
                barrier |= opcode.barrier
            elif opcode is CALL:
                arguments = arguments_of(instruction)
                calls.append((instruction.detail, arguments))
                reads.update(place for parameter, place in arguments.items() if parameter.private)
    endless = not all(find_induction(loop, flow) for loop in loops.inner_first)
    bound = inf if loops.inner_first else steps
    return Summary(
        Effects(_outer(reads), _outer(writes), observable, barrier, may_trap, endless, bound), calls
    )


def infer_effects(summaries: Mapping[Function, Summary]) -> dict[Function, Effects]:
    """Close the summaries over the call graph: callees first, and around each cycle until it settles."""
    callees: dict[Function | None, Sequence[Function | None]] = {None: list(summaries)}
    callers: dict[Function, list[Function]] = {function: [] for function in summaries}
    for function, summary in summaries.items():
        callees[function] = called = list(dict.fromkeys(callee for callee, _ in summary.calls))
        for callee in called:
            callers[callee].append(function)
    order = reverse_postorder(None, callees.__getitem__)
    pending = deque(function for function in reversed(order) if function)
    queued = set(pending)
    effects: dict[Function, Effects] = {}
    while pending:
        function = pending.popleft()
        queued.remove(function)
        found = _with_calls(function, summaries[function], effects)
        if found != effects.get(function):
            effects[function] = found
            for caller in callers[function]:
                if caller not in queued:
                    queued.add(caller)
                    pending.append(caller)
    return effects


_RECURSION = Effects(frozenset(), frozenset(), False, False, False, True, inf)
"""Stands in for a callee that is not done yet, which happens only on a cycle. No later round undoes it."""


def _with_calls(function: Function, summary: Summary, effects: dict[Function, Effects]) -> Effects:
    own = summary.own
    if not summary.calls:
        return own
    # Starting from the last answer makes each one cover it, so a cycle settles although `_outer` widens.
    before = effects.get(function, own)
    reads, writes = set(before.reads), set(before.writes)
    observable, barrier, may_trap, endless = own.observable, own.barrier, own.may_trap, own.may_not_return
    steps = own.steps
    for callee, arguments in summary.calls:
        called = effects.get(callee, _RECURSION)
        reads.update(at_call(called.reads, arguments))
        writes.update(at_call(called.writes, arguments))
        observable |= called.observable
        barrier |= called.barrier
        may_trap |= called.may_trap
        endless |= called.may_not_return
        steps += float(called.steps)
    return Effects(_outer(reads), _outer(writes), observable, barrier, may_trap, endless, steps)


def _outer(places: set[Place]) -> frozenset[Place]:
    """The places that a caller can see, without those inside a variable that is there as a whole."""
    shared = {
        place for place in places if is_shared(place[0]) and (len(place) == 1 or place[:1] not in places)
    }
    if len(shared) > _MOST_PLACES:
        shared = {place[:1] for place in shared}
    return frozenset([ANYWHERE] if ANYWHERE in shared or len(shared) > _MOST_VARIABLES else shared)
