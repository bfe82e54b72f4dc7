"""What a language must supply to be emitted, and what it may leave to the shared lowerings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from enum import Enum, auto

from fuzz.emit.flat import FlatProgram
from mica.outcome import TrapKind
from mica.tree.nodes import Expression, Intrinsic
from mica.tree.types import Vector


class Ability(Enum):
    """Something that a language has. Each that an emitter does not declare is lowered away."""

    FOR = auto()
    """`Count` loops."""
    REPEAT = auto()
    CASE = auto()
    GOTO = auto()
    """`Goto`, to a `Mark` in the same list of statements or in one around it."""
    GOTO_INTO_BLOCKS = auto()
    """With `GOTO`: to any `Mark` of the routine."""
    LABELED_BREAKS = auto()
    """Without `GOTO`: `Block` and `Loop`, with `Leave` and `Again`."""
    EXCEPTIONS = auto()
    """`Trap`, which ends a run from any depth of calls."""
    REFERENCES = auto()
    """`var` parameters of scalar types."""
    AGGREGATE_COPIES = auto()
    """Arrays and records in an assignment, in `Clear`, and as value parameters."""
    INDEX_RANGES = auto()
    """With `REFERENCES`: arrays whose first index is not zero."""
    FORMATTING = auto()
    """Numbers and booleans in a `Write`."""


class Emitter(ABC):
    """Prints flat programs in one language. docs/emitters.md describes what it gets."""

    name: str
    """The language, as a Markdown code block names it."""
    suffix: str
    """The end of a source file's name, with its dot."""
    comment: str = "//"
    """What begins a comment that runs to the end of the line."""
    abilities: Set[Ability] = frozenset()
    omitted_features: Set[str] = frozenset()
    """The generator's features that the language lacks. No campaign gives it a program that has one."""

    def checks_itself(self, operation: Expression, kind: TrapKind) -> bool:
        """Whether the language's own check gives this trap of the operation. It then gets a `Probe`."""
        return False

    def has_vector(self, type: Vector) -> bool:
        """Whether the language has this type, and `SPLAT` for it. If not, it gets an array."""
        return False

    def has_intrinsic(self, node: Intrinsic, spelling: tuple[str, ...]) -> bool:
        """Whether it prints this operation itself, in a program of this spelling. If not, it gets a call.

        It is asked only if it has all the vector types of the operation.
        """
        return False

    def avoid(self, features: Set[str]) -> None:  # noqa: B027
        """Tells it the features that its target file omits, so that no spelling brings them back."""

    def draw_spelling(self, seed: int) -> tuple[str, ...]:
        """Choices among ways to write a program. Any subset of them must keep its meaning."""
        return ()

    def standalone(self, program: FlatProgram, comment: list[str]) -> str:
        """A whole source file, which begins with the lines of the comment."""
        return "\n".join([*comment, self.batch([program])])

    @abstractmethod
    def batch(self, programs: Sequence[FlatProgram]) -> str:
        """A source file that makes the runs of all the programs in turn."""
