"""The C that a compiler takes, as the [emitter] table of its target file describes it."""

from dataclasses import dataclass

from fuzz.emit.c.spelling import Spelling
from fuzz.emit.choices import ChosenSpellings
from mica.tree.intrinsics import Form, Operation
from mica.tree.nodes import Intrinsic
from mica.tree.types import Vector


@dataclass(frozen=True, slots=True)
class Dialect:
    spellings: frozenset[str]
    int_bits: int
    write_character: str
    """In freestanding C, the only function that a program calls and does not define. Otherwise empty."""
    assumptions: tuple[tuple[str, bool], ...] = ()
    """Whether the conditions of `#if` that contain each text hold. Only a report's test assumes any."""

    @property
    def is_freestanding(self) -> bool:
        return bool(self.write_character)

    def has_vector(self, type: Vector) -> bool:
        return Spelling.VECTORS in self.spellings

    def has_intrinsic(self, node: Intrinsic, spelling: tuple[str, ...]) -> bool:
        if not any(isinstance(each.type, Vector) for each in (node, *node.arguments)):
            return Spelling.BIT_BUILT_INS in self.spellings
        if node.operation in (Operation.BUILD, Operation.SPLAT, Operation.LANE):
            return True
        if node.operation.form is Form.BITS and Spelling.BIT_BUILT_INS not in self.spellings:
            return False
        return not ChosenSpellings(spelling, self.spellings).picks(
            Spelling.LANE_LOOPS, node.operation, node.type
        )
