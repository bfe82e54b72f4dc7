"""The parser's place among the tokens, and its errors. A position is an index into the tokens."""

from difflib import get_close_matches
from itertools import islice

from mica.limits import NESTING_DEPTH
from mica.semantics.scopes import Meaning, Scope
from mica.syntax import lexer
from mica.syntax.errors import CompileError

END_OF_TEXT = ""
_LONGEST_MISSPELLING = 40


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.texts, self.lines = lexer.scan(text)
        # Two, so that looking one token ahead is always safe.
        self.texts += [END_OF_TEXT] * 2
        self.lines += [self.lines[-1] if self.lines else 1] * 2
        # The lower case of the Kelvin sign is an ASCII letter.
        lower = {token: token.lower() if token.isascii() else token for token in set(self.texts)}
        self.words = list(map(lower.__getitem__, self.texts))
        self.position = 0
        self.blamed = 0
        """Where a `RuleError` is reported."""
        self.scope = Scope()

    def accept(self, word: str) -> bool:
        if self.words[self.position] == word:
            self.position += 1
            return True
        return False

    def expect(self, word: str, wanted: str | None = None) -> None:
        if self.words[self.position] != word:
            raise self.unexpected(wanted or f"'{word}'")
        self.position += 1

    def new_name(self) -> str:
        """Take a name, as it is spelled."""
        if not lexer.is_name(self.words[self.position]):
            raise self.unexpected("a name")
        self.position += 1
        return self.texts[self.position - 1]

    def known_name(self, wanted: str) -> Meaning:
        """Take a name that has a meaning here."""
        word = self.words[self.position]
        meaning = self.scope.visible.get(word)
        if meaning is not None:
            self.position += 1
            return meaning
        if not lexer.is_name(word):
            raise self.unexpected(wanted)
        close = (
            get_close_matches(word, self.scope.visible, 1, 0.75) if len(word) < _LONGEST_MISSPELLING else []
        )
        hint = f"; did you mean '{self._spelling(close[0])}'?" if close else ""
        raise self.error(self.position, f"'{self.texts[self.position]}' is not declared{hint}")

    def _spelling(self, word: str) -> str:
        """As the text first has it."""
        return self.texts[self.words.index(word)] if word in self.words else word

    def blame(self, position: int) -> int:
        """Make this token answer for the rule that is applied next, and give its line."""
        self.blamed = position
        return self.lines[position]

    def check_nesting(self, depth: int, what: str, position: int) -> None:
        if depth > NESTING_DEPTH:
            raise self.error(position, f"{what} nest deeper than the nesting limit of {NESTING_DEPTH}")

    def error(self, position: int, message: str) -> CompileError:
        """The end of the text is placed just after the last token."""
        offset = 0
        for token in islice(lexer.tokens(self.text), position + 1):
            offset = token.end if self.texts[position] == END_OF_TEXT else token.start
        return CompileError.after(self.text[:offset], message)

    def unexpected(self, wanted: str) -> CompileError:
        token = self.texts[self.position]
        return self.error(self.position, _flaw(token) or f"expected {wanted}, found {_describe(token)}")


def _flaw(token: str) -> str | None:
    """What is wrong with a token that could stand nowhere."""
    if token in ("{", "(*"):
        return "this comment is never closed"
    if token.startswith("'"):
        return None if lexer.is_closed_string(token) else "this string is not closed on its line"
    if token == '"':
        return "strings are written in single quotes"
    if token == "$":
        return "expected hexadecimal digits after '$'"
    if not token.isascii() and token.isidentifier():
        return f"'{token}' is no name: names are made of ASCII letters, digits and '_'"
    for character in token:
        if not (character.isascii() and character.isprintable()):
            return f"unexpected character U+{ord(character):04X}"
    return None


def _describe(token: str) -> str:
    if token == END_OF_TEXT:
        return "the end of the text"
    if token.startswith("'"):
        return "a string"
    return f"the keyword '{token}'" if token.lower() in lexer.KEYWORDS else f"'{token}'"
