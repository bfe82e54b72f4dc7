"""Tries a kernel on its candidate inputs in the reference, and keeps the calls that are worth making."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.dry_run import DryRun, OnTrap, Policy
from fuzz.generate.core.features import features_in
from fuzz.generate.core.numbers import literals_in
from fuzz.generate.kernels.inputs import Arguments, input_tuples, is_exhaustive, vector_inputs
from fuzz.generate.kernels.kernel import Kernel
from fuzz.subject import FUZZING_STEPS
from mica.outcome import Access, TrapKind
from mica.reference.evaluator import CODECS, TrapSite
from mica.tree.nodes import Statement, Variable
from mica.tree.types import Scalar

_STEPS_PER_CALL = 100
_STEPS_TO_WRAP_A_BYTE = 1500
"""A kernel's first call that needs more than the usual steps is given this many, if its type is a byte."""
_STEPS_PER_KERNEL = 500
"""A kernel with loops gets no more inputs after this many steps, those of dropped calls included."""
_TRAPS_PER_SITE = 3
_TRAPS_PER_KERNEL = 8
"""Few trapping inputs are kept, because a trap ends the run, and a new run costs far more than a call."""


@dataclass(slots=True)
class Call:
    """A call of a kernel that the reference finished, with what it did."""

    arguments: Arguments
    output: str
    accesses: Sequence[Access]
    steps: int
    trap: tuple[TrapKind, TrapSite] | None


def with_calls(kernel: Kernel, choices: Choices, *, may_trap: bool) -> list[tuple[Kernel, list[Call]]]:
    """The kernel with its calls, or several kernels if its parts trap on different inputs."""
    types = [each.type for each in kernel.routine.parameters if isinstance(each.type, Scalar)]
    literals = literals_in(kernel.program)
    if len(types) == len(kernel.routine.parameters):
        tuples: list[Arguments] = [*input_tuples(choices, types, literals)]
    else:
        tuples, types = (
            vector_inputs(choices, [each.type for each in kernel.routine.parameters], literals),
            [],
        )
    new_quota = partial(_TrapQuota, may_trap=may_trap, unlimited=is_exhaustive(types))
    if kernel.parts:
        found = _split_by_traps(kernel, tuples, new_quota)
    else:
        budget = _STEPS_PER_KERNEL * (4 if is_exhaustive(types) else 1)
        found = [(kernel, _calls_in_turn(kernel, tuples, new_quota(), budget))]
    return [entry for entry in found if entry[1]]


class _TrapQuota:
    """Says which of a kernel's traps are kept. The inputs of the others are dropped."""

    def __init__(self, *, may_trap: bool, unlimited: bool) -> None:
        self._may_trap, self._unlimited = may_trap, unlimited
        self._taken: Counter[TrapSite] = Counter()

    def __call__(self, site: TrapSite) -> OnTrap:
        taken = self._taken
        has_room = self._unlimited or (taken[site] < _TRAPS_PER_SITE and taken.total() < _TRAPS_PER_KERNEL)
        taken[site] += has_room
        return OnTrap.KEEP if has_room and self._may_trap else OnTrap.DROP


def _calls_in_turn(kernel: Kernel, tuples: list[Arguments], quota: _TrapQuota, budget: int) -> list[Call]:
    """The kernel's globals last from one call to the next, until a trap ends the run."""
    caller, body = _Caller(kernel, quota), kernel.routine.body
    calls: list[Call] = []
    may_be_long = any(each.type.size == 1 for each in kernel.routine.parameters[:1])
    loops = not features_in(kernel.program).isdisjoint({"loops", "goto", "recursion"})
    for arguments in tuples:
        before = [bytes(memory) for memory in caller.globals]
        call = caller.call(body, arguments, _STEPS_PER_CALL)
        if may_be_long and caller.runs.run.steps > _STEPS_PER_CALL:
            may_be_long, budget = False, budget + _STEPS_TO_WRAP_A_BYTE - _STEPS_PER_CALL
            caller.restore(before)
            call = caller.call(body, arguments, _STEPS_TO_WRAP_A_BYTE)
        budget -= caller.runs.run.steps
        if call is None:
            caller.restore(before)
        else:
            calls.append(call)
            if call.trap:
                caller.restore([bytes(len(memory)) for memory in before])
        if (budget < 0 and loops) or len(calls) == kernel.most_calls:
            break
    return calls


def _split_by_traps(
    kernel: Kernel, tuples: list[Arguments], new_quota: Callable[[], _TrapQuota]
) -> list[tuple[Kernel, list[Call]]]:
    """Parts stay together only if they trap on the same inputs, so that a trap in one hides no other."""
    caller = _Caller(kernel, OnTrap.KEEP)
    # A part has no loop, so each of its calls ends.
    results = [
        [call for each in tuples if (call := caller.call(part.statements, each, FUZZING_STEPS))]
        for part in kernel.parts
    ]
    groups: dict[tuple[bool, ...], list[int]] = {}
    for number, own in enumerate(results):
        groups.setdefault(tuple([call.trap is None for call in own]), []).append(number)
    split = []
    for members in groups.values():
        calls, quota = [], new_quota()
        for first, *others in zip(*(results[number] for number in members), strict=True):
            if not first.trap or quota(first.trap[1]) is OnTrap.KEEP:
                calls.append(first)
                for other in () if first.trap else others:
                    first.output += other.output
                    first.steps += other.steps
        parts = [kernel.parts[number] for number in members]
        routine = replace(kernel.routine, body=[each for part in parts for each in part.statements])
        split.append((Kernel([], routine, parts), calls))
    return split


class _Caller:
    """Runs a kernel's statements directly, which costs far less than reading its number and arguments."""

    def __init__(self, kernel: Kernel, on_trap: Policy) -> None:
        self.runs = DryRun(kernel.program, on_trap, observe=False)
        self.runs.begin()
        routine, allocate = kernel.routine, self.runs.run.allocate
        self.globals = [allocate(each) for each in kernel.declarations if isinstance(each, Variable)]
        self._locals = [allocate(each) for each in routine.declarations if isinstance(each, Variable)]
        self._parameters = [(CODECS[each.type].pack_into, allocate(each)) for each in routine.parameters]

    def call(self, body: list[Statement], arguments: Arguments, most_steps: int) -> Call | None:
        """None if it does not end within the steps, or ends in a trap that is dropped."""
        for (store, memory), value in zip(self._parameters, arguments, strict=True):
            store(memory, 0, value)
        for memory in self._locals:
            memory[:] = bytes(len(memory))
        if (run := self.runs.execute(body, most_steps)) is None:
            return None
        outcome = run.outcome
        trap = (outcome.trap.kind, run.trap_site) if outcome.trap and run.trap_site else None
        return Call(arguments, outcome.output, outcome.accesses, run.steps, trap)

    def restore(self, contents: list[bytes]) -> None:
        for memory, content in zip(self.globals, contents, strict=True):
            memory[:] = content
