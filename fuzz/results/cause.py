"""What has been learned about why a program fails. Triage tells bugs apart by it."""

from dataclasses import dataclass, field

from fuzz.failure import Signature


@dataclass(frozen=True, slots=True)
class Cause:
    """Two failures with equal causes have been shown to be one bug, as far as testing can show it."""

    signature: Signature
    """The failure's family, in which all wrong runs are one kind."""
    bug: str = ""
    """The bug's name, if the target's own test has recognized it. The cause then holds nothing else."""
    cells: tuple[str, ...] = ()
    """Each failing cell, with the first bad pass or stage in it."""
    choices: tuple[str, ...] = ()
    """The drawn flags and spellings without which the program passes."""
    cures: tuple[str, ...] = ()
    """The flags that each make the program right."""
    constructs: tuple[str, ...] | None = None
    """The parts of the language that the program uses. None if the failure may lie in the text itself."""
    details: tuple[str, ...] = ()
    """Each operation with its type and its classes of operand.

    If `constructs` is None, the text's skeleton.
    """
    other_signatures: tuple[Signature, ...] = field(default=(), compare=False)
    """How else the program fails, which may link it with a failure in another pass."""
    symptom: str = field(default="", compare=False)
    """The failure's message, without the names, values and types of this program."""
