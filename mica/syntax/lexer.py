"""Text to tokens.

Any text has tokens. A stray character, an unclosed string and the opening of an unclosed comment are tokens
that no rule of the grammar takes, so the parser reports them in their turn.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mica.syntax.errors import BYTE_ORDER_MARK, LINE_END
from mica.tree.nodes import Operator

KEYWORDS = frozenset(
    {"program", "label", "const", "type", "var", "procedure", "function", "array", "record", "of"}
    | {"begin", "end", "if", "then", "else", "case", "while", "do", "repeat", "until", "for", "to", "downto"}
    | {"goto", "not", "as", *(operator.value for operator in Operator if operator.isalpha())}
)

_STRING = r"'(?:[^'\r\n]++|'')*+'?"
TOKEN = re.compile(
    rf"""
      [^\W\d]\w*
    | [0-9]+ (?:\.[0-9]+)? (?:[eE][-+]?[0-9]+)?
    | [:<>]= | <> | \.\. | [-+*]% | \(\*
    | \$[0-9A-Fa-f]+
    | {_STRING}
    | [^ \t\f\v\r\n]
    """,
    re.VERBOSE,
)
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|\{{(?:[^{{}}]*+\}})?|\(\*")
"""Takes a whole comment where that needs no counting, and else only its opening."""
_COMMENT_BRACKETS = {"{": re.compile(r"[{}]"), "(*": re.compile(r"\(\*|\*\)")}
_WITHIN_LINE = re.compile(r"[^\r\n]")


@dataclass(frozen=True, slots=True)
class Token:
    """`text` is `source[start:end]`."""

    text: str
    start: int
    end: int


def tokens(text: str) -> Iterator[Token]:
    for match in TOKEN.finditer(_blank_comments(text)):
        yield Token(match[0], match.start(), match.end())


def count_tokens(text: str) -> int:
    return len(TOKEN.findall(_blank_comments(text)))


def scan(text: str) -> tuple[list[str], list[int]]:
    """The text of each token, and its line. This is several times faster than `tokens`."""
    texts: list[str] = []
    lines: list[int] = []
    for number, line in enumerate(LINE_END.split(_blank_comments(text)), 1):
        if line:
            found = TOKEN.findall(line)
            texts += found
            lines += [number] * len(found)
    return texts, lines


def is_name(word: str) -> bool:
    """Whether a token, in lower case, is a name."""
    return word.isidentifier() and word.isascii() and word not in KEYWORDS


def is_closed_string(token: str) -> bool:
    return token.startswith("'") and token.count("'") % 2 == 0


def _blank_comments(text: str) -> str:
    """The text with spaces for its comments and its byte-order mark, so that every token keeps its place."""
    if text.startswith(BYTE_ORDER_MARK):
        text = " " + text[1:]
    pieces: list[str] = []
    copied = position = 0
    while match := _STRING_OR_COMMENT.search(text, position):
        start, position = match.span()
        if text[start] == "'":
            continue
        if match[0] in _COMMENT_BRACKETS:
            end = _comment_end(text, match[0], position)
            if end is None:
                return "".join(pieces) + text[copied:position]
            position = end
        pieces += text[copied:start], _blank(text[start:position])
        copied = position
    return "".join(pieces) + text[copied:]


def _blank(comment: str) -> str:
    if "\n" in comment or "\r" in comment:
        return _WITHIN_LINE.sub(" ", comment)
    return " " * len(comment)


def _comment_end(text: str, opening: str, position: int) -> int | None:
    """A comment nests within one of its own kind."""
    depth = 1
    for bracket in _COMMENT_BRACKETS[opening].finditer(text, position):
        depth += 1 if bracket[0] == opening else -1
        if depth == 0:
            return bracket.end()
    return None
