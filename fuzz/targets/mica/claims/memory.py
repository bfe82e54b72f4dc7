"""Claims about memory: which accesses cannot alias, and what a call may read, write or do."""

from collections.abc import Iterable, Iterator
from typing import Any

from fuzz.targets.mica.claims.activations import Activation, Activations, Location, touched
from fuzz.targets.mica.claims.claim import BrokenClaim, Claim, described
from fuzz.targets.mica.ir_interpreter import Monitor, RegisterOf, Registers, Step
from fuzz.targets.mica.ir_operations import Trapped
from mica.analysis.owner import Analyses
from mica.analysis.places import ANYWHERE, Place
from mica.ir import opcodes as op
from mica.ir.model import Function, Instruction
from mica.tree.types import Field


class AliasClaims(Monitor):
    """Within one call, no load may share a location with a write that is claimed to leave it alone."""

    def __init__(self, analyses: Analyses, activations: Activations) -> None:
        self._analyses, self._activations = analyses, activations
        self._accessed: list[dict[Location, dict[object, Instruction]]] = []
        """For each call that is running, the instructions that have used each location.

        Instructions with the same claim count as one, so that a long routine does not take quadratic time.
        """

    def entered(self, function: Function, registers: Registers, register: RegisterOf) -> None:
        self._accessed.append({})

    def left(self, function: Function, result: Any, trap: Trapped | None) -> None:
        self._accessed.pop()

    def after(self, function: Function, instruction: Instruction, register: RegisterOf) -> Iterator[Step]:
        opcode = instruction.opcode
        if not (opcode.reads or opcode.writes or opcode is op.CALL):
            return
        self.claims += 1
        accesses = self._analyses.of(function).accesses
        claim = opcode is op.LOAD, accesses.get(instruction)

        def require_alias(load: Instruction, write: Instruction, location: Location) -> None:
            clobbers = accesses[write].clobbers if write in accesses else 0
            if not any(clobbers >> place & 1 for place in accesses[load].reads):
                raise BrokenClaim(
                    Claim.CANNOT_ALIAS,
                    f"{described(write)} is claimed not to write what {described(load)} reads,"
                    f" and both use byte {location[1]} of one variable",
                )

        def check(registers: Registers) -> None:
            locations: Iterable[Location]
            if opcode is op.CALL:
                locations = self._activations.ended.writes
            else:
                locations = touched(instruction, registers[register[instruction.operands[0]]])
            for location in locations:
                others = self._accessed[-1].setdefault(location, {})
                if claim not in others:
                    for other in others.values():
                        if opcode is op.LOAD and other.opcode is not op.LOAD:
                            require_alias(instruction, other, location)
                        elif other.opcode is op.LOAD and opcode is not op.LOAD:
                            require_alias(other, instruction, location)
                    others[claim] = instruction

        yield check


class EffectClaims(Monitor):
    """A routine's purity follows from the effects that are checked here."""

    def __init__(self, analyses: Analyses, activations: Activations) -> None:
        self._effects, self._activations = analyses.effects, activations

    def left(self, function: Function, result: Any, trap: Trapped | None) -> None:
        effects, call = self._effects.get(function), self._activations.ended
        if effects is None:
            return
        self.claims += 1
        wrong = []
        if trap and not effects.may_trap:
            wrong.append(f"not to trap, and {described(trap.instruction)} does")
        if call.observable and not effects.observable:
            wrong.append("to do nothing observable, and does")
        if call.barrier and not effects.barrier:
            wrong.append("to be no barrier, and accesses an atomic variable")
        for verb, locations, places in (
            ("write", call.writes, effects.writes),
            ("read", call.reads, effects.reads),
        ):
            for location in locations if ANYWHERE not in places else ():
                if not any(_holds(call, place, location) for place in places):
                    wrong.append(f"not to {verb} {_named(call, location)}, and does")
        if wrong:
            raise BrokenClaim(Claim.EFFECTS, f"{function.name} is claimed {min(wrong)}")


def _holds(call: Activation, place: Place, location: Location) -> bool:
    root, *steps = place
    memory, start = call.address(root)
    if id(memory) != location[0]:
        return False
    held, offset = root.shape, location[1] - start
    for step in steps:
        if not 0 <= offset < held.size:
            return False
        if type(step) is Field:
            held, offset = step.type, offset - step.offset
        elif step is None:
            held, offset = held.element, offset % held.element.size
        else:
            held, offset = held.element, offset - (step - held.low) * held.element.size
    return bool(0 <= offset < held.size)


def _named(call: Activation, location: Location) -> str:
    """Names a location by the parameter or the global through which the routine can reach it."""
    roots: list[Any] = [value for value in call.register if getattr(value, "shape", None)]
    for root in roots:
        if _holds(call, (root,), location):
            return f"byte {location[1] - call.address(root)[1]} of {root.name}"
    return "memory of its caller's"
