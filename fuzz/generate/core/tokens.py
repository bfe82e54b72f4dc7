"""Changes one token of some code to another of its sort. The result need not be valid."""

import re

from fuzz.generate.core.choices import Choices
from mica.syntax.lexer import tokens
from mica.tree.nodes import COMPARISONS
from mica.tree.types import INTEGERS

_SIBLINGS = (
    ("+", "-", "+%"),
    ("-%", "+%", "-"),
    ("*", "*%", "+", "div", "shl"),
    ("div", "mod", "shr"),
    ("shl", "shr"),
    ("and", "or", "xor"),
    tuple(map(str, COMPARISONS)),
    ("to", "downto"),
    ("inc", "dec"),
    ("break", "continue", "exit"),
    ("true", "false"),
    ("trunc", "round"),
    ("abs", "sqr", "-", "not"),
    ("/", "*"),
    ("volatile", "atomic"),
    tuple(type.name for type in INTEGERS),
)
"""Words that may take each other's place. One that is in several groups uses the first."""
_GROUP_OF = {word: group for group in reversed(_SIBLINGS) for word in group}
_VARIABLE = re.compile(r"(?!to|do|if|of|or|as)[a-z]{1,2}\d*(?:_\w+)?")
"""Short names are mostly those of variables."""


def change_one_token(code: str, choices: Choices) -> str:
    found = list(tokens(code))
    variables = list(
        dict.fromkeys(token.text.lower() for token in found if _VARIABLE.fullmatch(token.text.lower()))
    )
    candidates = [
        (token, others) for token in found if (others := _replacements(token.text.lower(), variables))
    ]
    if not candidates:
        return code
    token, others = choices.pick(candidates)
    return f"{code[: token.start]} {choices.pick(others)} {code[token.end :]}"


def _replacements(word: str, variables: list[str]) -> list[str]:
    if word in _GROUP_OF:
        return [other for other in _GROUP_OF[word] if other != word]
    if word.isdecimal() and len(word) <= 20:
        number = int(word)
        return [
            str(other)
            for other in (number + 1, number - 1, number * 2, number // 2, -number)
            if other != number
        ]
    if re.fullmatch(r"\d+\.\d+", word):
        return [f"-{word}", repr(float(word) + 1)]
    return [other for other in variables if other != word] if word in variables else []
