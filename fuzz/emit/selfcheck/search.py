"""Finds a small test that still shows a bug, by trying each simplification against the compiler."""

import re
import time
from collections.abc import Callable
from functools import cache
from itertools import islice

from fuzz.emit import usage
from fuzz.emit.c.program import CEmitter
from fuzz.emit.emitter import Emitter
from fuzz.emit.flat import FlatProgram
from fuzz.emit.go.program import GoEmitter
from fuzz.emit.selfcheck.c import C
from fuzz.emit.selfcheck.checks import tests_of
from fuzz.emit.selfcheck.edits import PROPOSERS, applied, passes, without_unused
from fuzz.emit.selfcheck.go import Go
from fuzz.emit.selfcheck.language import INITIALIZERS, Language
from fuzz.emit.selfcheck.vectors import fewer_copies, one_lane, with_whole_vectors
from mica.limits import deep_recursion

_TOKEN = re.compile(r"\w+|\S")
_RISKY_STYLES = 3
"""A language lists first the styles that change most of what the compiler sees."""


def simplest_test(
    program: FlatProgram, number: int, emitter: Emitter, shows: Callable[[str], bool], seconds: float
) -> str | None:
    """Returns the source of a test of the run with this number, on which `shows` is true.

    It returns None if the emitter's language has no tests, or if no test shows the bug. After `seconds` it
    tries no further simplification.
    """
    language = _language(emitter)
    if language is None:
        return None
    with deep_recursion():
        if all(map(emitter.has_vector, usage.vectors(program))):
            program = with_whole_vectors(program)
        return _Search(language, cache(shows), time.monotonic() + seconds).run(program, number)


def _language(emitter: Emitter) -> Language | None:
    """A user's subclass of a built-in emitter may print another language, so it gets none."""
    if type(emitter) is CEmitter:
        return C(emitter.dialect)
    return Go(emitter) if type(emitter) is GoEmitter else None


class _Search:
    _test: FlatProgram
    _styles: frozenset[str]
    _text: str

    def __init__(self, language: Language, shows: Callable[[str], bool], deadline: float) -> None:
        self._language, self._shows, self._deadline = language, shows, deadline

    def run(self, program: FlatProgram, number: int) -> str | None:
        every = frozenset(self._language.styles)
        tests = filter(passes, map(without_unused, tests_of(program, number)))
        risky = (every - {each} for each in self._language.styles[:_RISKY_STYLES])
        choices = every, *risky, every & {INITIALIZERS}, every - every
        if not any(self._adopt(test, styles) for test in tests for styles in choices):
            return None
        before = None
        while self._text != before:
            before = self._text
            for style in self._language.styles:
                if style not in self._styles:
                    self._adopt(self._test, self._styles | {style})
            self._edit()
        return self._text

    def _edit(self) -> None:
        for propose in one_lane, *PROPOSERS, fewer_copies:
            refused = 0
            while time.monotonic() < self._deadline and (
                edit := next(islice(propose(self._test), refused, None), None)
            ):
                test = applied(self._test, edit)
                refused += not (passes(test) and self._adopt(test, self._styles, must_shrink=True))

    def _adopt(self, test: FlatProgram, styles: frozenset[str], *, must_shrink: bool = False) -> bool:
        if time.monotonic() > self._deadline:
            return False
        text = self._language.text(test, styles)
        if (must_shrink and _size(text) >= _size(self._text)) or not self._shows(text):
            return False
        self._test, self._styles, self._text = test, styles, text
        return True


def _size(source: str) -> int:
    return len(_TOKEN.findall(source)) + source.count("\n")
