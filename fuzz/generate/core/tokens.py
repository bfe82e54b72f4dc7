"""Changes one token of a kernel's text to a similar one. The result need not be valid."""

import re
from collections.abc import Sequence

from fuzz.generate.core.choices import Choices
from mica.syntax.lexer import tokens
from mica.tree.intrinsics import BIT_OPERATIONS, REDUCTIONS
from mica.tree.nodes import Function, Operator
from mica.tree.operators import Sort, siblings
from mica.tree.types import INTEGERS

_SIBLINGS = (
    ("to", "downto"),
    ("inc", "dec"),
    ("break", "continue", "exit"),
    ("true", "false"),
    tuple(each for each in Function if each.gives and each.takes is Sort.FLOATS),
    ("abs", "sqr", "not", "-"),
    *(tuple(each for each in BIT_OPERATIONS if each.arity == arity) for arity in (1, 2, 3)),
    REDUCTIONS,
    ("volatile", "atomic"),
    tuple(type.name for type in INTEGERS),
)
"""Words that may take each other's place, besides the operators."""
_GROUP_OF: dict[str, Sequence[str]] = {word: group for group in _SIBLINGS for word in group}
_GROUP_OF |= {each: siblings(each) for each in Operator}
_VARIABLE = re.compile(r"(?!to|do|if|of|or|as)[a-z]{1,2}\d*(?:_\w+)?")
"""A short name that is no keyword is taken for a variable."""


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
