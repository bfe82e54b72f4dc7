"""The sorts of claim, who makes each, and the exception for one that a run contradicts."""

from enum import StrEnum

from mica.ir.model import Instruction, Parameter, Value


class Claim(StrEnum):
    """A sort of claim. Its value becomes the `detail` of the signature when such a claim is broken."""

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
"""The stage to blame for each broken claim. A removed check has none, since any pass may have removed it."""


class BrokenClaim(Exception):
    def __init__(self, claim: Claim, message: str) -> None:
        """The message gives what was claimed, and the value that contradicts it."""
        self.claim, self.message = claim, message


def described(value: Value) -> str:
    """Describes an instruction in terms of the source, since the IR's numbers change as a program shrinks."""
    if isinstance(value, Instruction):
        return f"the {value.opcode} at line {value.line}" if value.line else f"a {value.opcode}"
    return f"the parameter {value.name}" if isinstance(value, Parameter) else "a constant"
