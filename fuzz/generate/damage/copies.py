"""Copies of a valid program's text, each with a little damage.

Each must be refused with a located diagnostic or, if it happens to be valid still, pass the matrix.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.generate.core.choices import Choices
from mica.syntax.lexer import tokens

_COPIES = 3
_FOREIGN_PERCENT = 1
"""The share of programs that get Python text too. It is small, as hypothesmith takes seconds to start."""
_WORDS = "begin end var type const label procedure function forward array record of else until goto exit"
_SIGNS = "; : := , . .. ( ) [ ] = - +% % { } (* *) // ' '' result volatile as not true int8 real"
_NUMBERS = ("$", "$G", "1.", "1e", "1e999", "0", "-1", "256", str(2**64), "9" * 5000, "$" + "F" * 17)
_CHARACTERS = "\0\t\r\x0c\ufeff\u2028éİ\u0663\U0001f600"
_STRAYS = (*_WORDS.split(), *_SIGNS.split(), *_NUMBERS, *_CHARACTERS, "(" * 250, "begin " * 250)


def damaged_copies(text: str, choices: Choices) -> list[str]:
    copies = [damage(text, choices) for _ in range(_COPIES)]
    if choices.chance(_FOREIGN_PERCENT):
        copies += [splice(text, piece, choices) for piece in foreign_pieces(choices.below(1 << 32))]
    return copies


def damage(text: str, choices: Choices) -> str:
    """A token is dropped, doubled, swapped, cut, replaced or given a neighbour; or the text is cut off."""
    spans = _spans(text)
    at = choices.below(len(spans) - 1)
    (start, end), (next_start, next_end) = spans[at : at + 2]
    token = text[start:end]
    match choices.below(8):
        case 0:
            return text[:start] + text[end:]
        case 1:
            return f"{text[:end]} {text[start:]}"
        case 2:
            return f"{text[:start]}{text[next_start:next_end]} {token}{text[next_end:]}"
        case 3:
            return text[: choices.between(start, end)] + (text[end:] if choices.chance(50) else "")
        case 4 | 5:
            other_start, other_end = choices.pick(spans)
            return f"{text[:start]} {text[other_start:other_end]} {text[end:]}"
    return f"{text[:start]} {choices.pick(_STRAYS)} {text[choices.pick((start, end)) :]}"


def splice(text: str, piece: str, choices: Choices) -> str:
    """Foreign text goes between two tokens: bare, in a comment or in a string."""
    start, _ = choices.pick(_spans(text))
    opening, closing = choices.pick(
        (("", ""), ("", ""), ("{", "}"), ("(*", "*)"), ("//", "\n"), ("write('", "');"))
    )
    return f"{text[:start]}{opening}{piece}{closing} {text[start:]}"


@lru_cache(maxsize=1)
def _spans(text: str) -> list[tuple[int, int]]:
    return [(token.start, token.end) for token in tokens(text)]


def foreign_pieces(seed: int) -> list[str]:
    """Runs hypothesmith in its own process, because what it draws depends on the modules that are loaded."""
    script = Path(__file__).with_name("foreign_text.py")
    # Hypothesis keeps tables of Unicode there. Making them takes longer than all the rest.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "mica-fuzz")
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [sys.executable, "-P", script, str(seed)],
            cwd=scratch,
            env=os.environ | {"HYPOTHESIS_STORAGE_DIRECTORY": str(cache)},
            capture_output=True,
            text=True,
            start_new_session=True,
            check=False,
        )
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise SetupError(f"hypothesmith failed: {last_line or 'it was killed'}")
    pieces: list[str] = json.loads(done.stdout)
    return pieces
