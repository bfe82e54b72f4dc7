"""The sorts of claim, who makes each, and the exception for one that a run contradicts."""

from enum import StrEnum

from mica.ir.model import Instruction, Parameter, Value


class Claim(StrEnum):
    """The value is the `detail` of a failure's signature."""

    RANGE = "range"
    CANNOT_TRAP = "cannot trap"
    COUNTED_LOOP = "counted loop"
    CANNOT_ALIAS = "cannot alias"
    EFFECTS = "effects of a call"
    REMOVED_CHECK = "removed check"
    LLVM_FLAG = "flag"
    LLVM_ATTRIBUTE = "attribute"


CLAIMANTS: dict[str, str] = {
    Claim.RANGE: "range analysis",
    Claim.CANNOT_TRAP: "range analysis",
    Claim.COUNTED_LOOP: "induction analysis",
    Claim.CANNOT_ALIAS: "alias analysis",
    Claim.EFFECTS: "effects analysis",
    Claim.LLVM_FLAG: "llvm backend",
    Claim.LLVM_ATTRIBUTE: "llvm backend",
}
"""A removed check is missing here, since any pass may have removed it or moved its operation."""


class BrokenClaim(Exception):
    def __init__(self, claim: Claim, message: str) -> None:
        """The message gives what was claimed, and the value that contradicts it."""
        self.claim, self.message = claim, message


def described(value: Value) -> str:
    """In terms of the source, since the IR's value numbers change as a program shrinks."""
    if isinstance(value, Instruction):
        return f"the {value.opcode} at line {value.line}" if value.line else f"a {value.opcode}"
    return f"the parameter {value.name}" if isinstance(value, Parameter) else "a constant"
