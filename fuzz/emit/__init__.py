"""Mica programs as C11 or Free Pascal, with their inputs built in.

`flatten` makes order, traps and events explicit, so that the two printers deal only with spelling.
`transcript` defines the text that an emitted program prints.
"""

from collections.abc import Sequence
from enum import StrEnum

from fuzz.emit.c import program as c
from fuzz.emit.flatten import flatten
from fuzz.emit.pascal import program as pascal
from fuzz.subject import Subject
from mica.limits import deep_recursion

__all__ = ["Language", "emit", "emit_batch"]


class Language(StrEnum):
    C = "c"
    PASCAL = "pascal"

    @property
    def suffix(self) -> str:
        return ".c" if self is Language.C else ".pas"


_PRINTERS = {Language.C: c, Language.PASCAL: pascal}


def emit(subject: Subject, language: str, header: str = "") -> str:
    """Prints a program that makes one run for each conclusive input. The header becomes its comment."""
    if subject.source.neighbours:
        return "\n".join([*_comment(header), emit_batch(subject.programs, language)])
    with deep_recursion():
        text: str = _PRINTERS[Language(language)].standalone(flatten(subject), _comment(header))
    return text


def emit_batch(subjects: Sequence[Subject], language: str) -> str:
    """Prints one program that makes the runs of all the subjects in turn."""
    with deep_recursion():
        text: str = _PRINTERS[Language(language)].batch([flatten(subject) for subject in subjects])
    return text


def _comment(header: str) -> list[str]:
    """In C a backslash at the end of a line, or its trigraph, would draw the next line into the comment."""
    lines = (line.rstrip() for line in header.splitlines())
    return [f"// {line} ." if line.endswith(("\\", "??/")) else f"// {line}".rstrip() for line in lines]
