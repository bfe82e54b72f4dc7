"""Mica programs in other languages, with their inputs built in.

`flatten` makes order, traps and events explicit, and `lower` rewrites what a language lacks, so that an
emitter deals only with spelling. `transcript` defines the text that an emitted program prints.
"""

import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from fuzz.emit.choices import SpellingEmitter
from fuzz.emit.emitter import Emitter
from fuzz.emit.flat import FlatProgram
from fuzz.emit.flatten import flatten
from fuzz.emit.languages import LANGUAGES, open_emitter
from fuzz.emit.lower import lower
from fuzz.errors import SetupError
from fuzz.subject import Source, Subject
from mica.limits import deep_recursion
from mica.tree.types import VECTORS

__all__ = [
    "LANGUAGES",
    "Emitter",
    "EmitterFailed",
    "avoid",
    "draw_spelling",
    "emit",
    "emit_batch",
    "has_vectors",
    "lowered",
    "open_emitter",
    "spelling_for",
]

_LOWERED: WeakKeyDictionary[FlatProgram, dict[object, tuple[Emitter, FlatProgram]]] = WeakKeyDictionary()
"""Targets ask for one program many times. Each entry keeps its emitter alive, since its key may be an id."""
_Result = TypeVar("_Result")


class EmitterFailed(SetupError):
    """A user's emitter raised an exception, or called `sys.exit`. That is no finding about the compiler."""


def emit(subject: Subject, language: str | Emitter, header: str = "") -> str:
    """Prints a program that makes one run for each conclusive input. The header becomes its comment."""
    emitter = _emitter(language)
    comment = _comment(header, emitter.comment)
    if subject.source.neighbours:
        return "\n".join([*comment, emit_batch(subject.programs, emitter)])
    return _printed(emitter, emitter.standalone, lowered(subject, emitter), comment)


def emit_batch(subjects: Sequence[Subject], language: str | Emitter) -> str:
    """Prints one program that makes the runs of all the subjects in turn."""
    emitter = _emitter(language)
    return _printed(emitter, emitter.batch, [lowered(subject, emitter) for subject in subjects])


def _emitter(language: str | Emitter) -> Emitter:
    return open_emitter(language) if isinstance(language, str) else language


def lowered(program: Subject | FlatProgram, emitter: Emitter) -> FlatProgram:
    """The program as the emitter gets it. Built-in emitters with the same options share it."""
    spellings = emitter.spellings if isinstance(emitter, SpellingEmitter) else None
    kind = (type(emitter), frozenset(emitter.abilities), spellings) if _is_built_in(emitter) else id(emitter)
    with deep_recursion():
        flat = flatten(program) if isinstance(program, Subject) else program
        known = _LOWERED.setdefault(flat, {})
        if kind not in known:
            known[kind] = emitter, lower(flat, emitter, partial(_guarded, emitter))
    return known[kind][1]


def _is_built_in(emitter: Emitter) -> bool:
    return type(emitter) in LANGUAGES.values()


def avoid(emitter: Emitter, features: frozenset[str]) -> None:
    _guarded(emitter, emitter.avoid, features)


def has_vectors(emitter: Emitter) -> bool:
    return any(_guarded(emitter, emitter.has_vector, type) for type in VECTORS.values())


def draw_spelling(emitter: Emitter, seed: int) -> tuple[str, ...]:
    choices = _guarded(emitter, emitter.draw_spelling, seed)
    if not isinstance(choices, tuple | list) or not all(isinstance(each, str) for each in choices):
        raise EmitterFailed(f"draw_spelling of the {emitter.name} emitter must return a tuple of strings")
    return tuple(choices)


def spelling_for(emitter: Emitter, source: Source) -> tuple[str, ...]:
    """A program keeps the spelling that it has. If that is another language's, this one's is added."""
    names = {choice.partition(":")[0] for choice in source.spelling}
    if names and (not isinstance(emitter, SpellingEmitter) or names <= emitter.percents.keys()):
        return source.spelling
    drawn = draw_spelling(emitter, source.seed or 0)
    return (*source.spelling, *(each for each in drawn if each.partition(":")[0] not in names))


def _printed(emitter: Emitter, method: Callable[..., str], *arguments: object) -> str:
    with deep_recursion():
        text = _guarded(emitter, method, *arguments)
    if not isinstance(text, str):
        raise EmitterFailed(f"the {emitter.name} emitter must return a string, not {type(text).__name__}")
    return text


def _guarded(emitter: Emitter, method: Callable[..., _Result], *arguments: object) -> _Result:
    """A built-in emitter's exception is a bug of the harness, and is left to be reported as one."""
    if _is_built_in(emitter):
        return method(*arguments)
    try:
        return method(*arguments)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        place = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        raise EmitterFailed(
            f"the {emitter.name} emitter raises {type(error).__name__}{place}: {error}"
        ) from None


def _comment(header: str, sign: str) -> list[str]:
    """In C a backslash at the end of a line, or its trigraph, would draw the next line into the comment."""
    lines = (line.rstrip() for line in header.splitlines())
    return [
        f"{sign} {line} ." if line.endswith(("\\", "??/")) else f"{sign} {line}".rstrip() for line in lines
    ]
