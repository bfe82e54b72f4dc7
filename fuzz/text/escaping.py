"""Keeps programs and compiler messages from being read as markup, or as commands to a terminal."""

import re
from collections.abc import Iterable

# Control characters, lone surrogates, line and direction overrides, and the two that XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_BACKTICKS = re.compile("`+")


def printable(text: str) -> str:
    """Replaces what cannot be shown with escapes such as `\\x1b`. Tabs and line ends stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def code(text: str) -> str:
    """A Markdown code span, in which nothing is a link, a mention or a tag."""
    text = one_line(text) or " "
    ticks = _longer_than_any(text, 1)
    space = " " if "`" in text else ""
    return f"{ticks}{space}{text}{space}{ticks}"


def code_block(text: str, language: str = "text") -> str:
    fence = _longer_than_any(text, 3)
    body = printable(text).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def words(text: str) -> str:
    """Leaves plain words as they are, and makes anything else a code span."""
    return text if re.fullmatch(r"(?!.*www\.)[A-Za-z](?:[A-Za-z0-9 .,;()'-]|: )*", text) else code(text)


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    """Make a table of cells that are Markdown. Bars are escaped, as one ends a cell even in a code span."""
    lines = [header, tuple("---" for _ in header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _longer_than_any(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
