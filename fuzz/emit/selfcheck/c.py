"""Prints a test in C. The usual printer writes it, and each style then respells that printer's lines."""

import re
from collections.abc import Set
from dataclasses import replace
from functools import partial

from fuzz.emit import usage
from fuzz.emit.c import library, recipes
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.inlines import ALWAYS_INLINE
from fuzz.emit.c.spelling import EXTENSIONS
from fuzz.emit.c.unit import Unit
from fuzz.emit.flat import FlatProgram
from fuzz.emit.lower.intrinsics import intrinsics_to_calls
from fuzz.emit.page import indented
from fuzz.emit.selfcheck.language import IN_MAIN, INITIALIZERS, Language, elements, move_stores

_HEADING = "void test(void) {"
_TYPE = (
    r"(?:(?:static|volatile|signed|unsigned|long) )*"
    r"(?:u?int\d+_t|\w+\dx\d+_t|_?[bB]ool|char|short|int|long|unsigned|float|double)"
)
_DECLARATION = re.compile(rf"(?P<type> *{_TYPE}) (?P<names>[^(;]*?(?: = [^;]*)?);")
_VECTOR_TYPE = re.compile(r"\(\w+\)(?=\{)")
"""Matches the type before a constant vector, which an initializer does without."""
_ANY_LOCAL = re.compile(r"  (?:\w+ )+[(*]*\w+[^=;]* = (?:0|\{+0\}+|&?\w+);")

_RESPELLINGS = {
    "external": [(r"^static (?!inline)", "")],
    "built-ins": [
        (r"\b(?=(?:abort|exit|abs|llabs|fabs|sqrt|llrint|memmove|memset)\()", "__builtin_"),
        (r"\bHUGE_VAL\b", "__builtin_inf()"),
        (r"\(double\)NAN\b", '__builtin_nan("")'),
    ],
    "plain inline": [(re.escape(ALWAYS_INLINE), "")],
    "steps": [
        (r"^( +)(\w+) = \2 ([+-]) 1;", r"\1\2\3\3;"),
        (r"^( +)(\w+) = \2 ([-+*]) (\w+);", r"\1\2 \3= \4;"),
    ],
    # The braces before an `else` stay, so that it cannot come to belong to another `if`.
    "no braces": [
        (r"^( +)((?:if|for|while) \(.*\)) \{\n(\1  (?!\w+ \w+ =|const )[^;:{}\n]*;)\n\1\}$", r"\1\2\n\3")
    ],
}
_PLAIN_TYPES, _JOINED = "plain types", "joined declarations"
_ASSUMPTIONS = {
    "shufflevector": [(recipes.SHUFFLE_VECTOR, True)],
    "int128": [(recipes.HAS_INT128, True)],
    "little-endian": [(recipes.LITTLE_ENDIAN, True)],
    # A test never has clang's built-ins alone, since gcc must build it to confirm it.
    "no elementwise": [("__builtin_elementwise", False)],
    "no reduce": [("__builtin_reduce", False)],
    "no rotate or reverse": [("__builtin_rotate", False), ("__builtin_bitreverse", False)],
}
"""These styles keep one branch of each `#if`. Where what they assume is false, the test does not build."""


class C(Language):
    def __init__(self, dialect: Dialect) -> None:
        """A test needs `abort` and `exit`, so it is hosted even if the compiler's other programs are not."""
        self._dialect = replace(dialect, write_character="")
        self.styles = (INITIALIZERS, IN_MAIN, *_RESPELLINGS, *_ASSUMPTIONS, _PLAIN_TYPES, _JOINED)
        # C99 lets `main` end without a `return`, but a small compiler may then exit with any status.
        self._return = [] if dialect.spellings & EXTENSIONS else ["return 0;"]

    def text(self, test: FlatProgram, styles: Set[str]) -> str:
        assumed = (each for style, its in _ASSUMPTIONS.items() if style in styles for each in its)
        dialect = replace(self._dialect, assumptions=tuple(assumed))
        has_intrinsic = partial(dialect.has_intrinsic, spelling=test.spelling)
        unit = Unit(intrinsics_to_calls(test, has_intrinsic, dialect.has_vector), dialect, "").text()
        lines = unit[: unit.rindex("int main(void) {")].splitlines()
        lines = [line for line in lines if line and not re.fullmatch(r" *(\(void\)\w+; ?)+", line)]
        if INITIALIZERS in styles:
            _initialize(lines)
        before, _, body = "\n".join(lines).partition(_HEADING)
        if IN_MAIN in styles:
            body = re.sub(r"\breturn;|\bexit\(0\);", "return 0;", body).removesuffix("\n}")
            text = "\n".join([f"{before}int main(void) {{{body}", *indented(self._return), "}"])
        else:
            text = " ".join([f"{before}{_HEADING}{body}\nint main(void) {{ test();", *self._return, "}"])
        if _PLAIN_TYPES in styles:
            text = self._with_plain_types(text)
        for style, respellings in _RESPELLINGS.items():
            for pattern, replacement in respellings if style in styles else ():
                text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        lines = _joined(text.splitlines()) if _JOINED in styles else text.splitlines()
        return "\n".join([*self._preamble(test, text), *lines, ""])

    def _with_plain_types(self, text: str) -> str:
        bits32 = "int" if self._dialect.int_bits == 32 else "long"
        words = {"bool": "_Bool", "true": "1", "false": "0", "INT16_MIN": "(-32767 - 1)"}
        words |= {"INT32_MIN": "(-2147483647 - 1)", "INT64_MIN": "(-9223372036854775807LL - 1)"}
        for bits, name in (8, "char"), (16, "short"), (32, bits32), (64, "long long"):
            words[f"int{bits}_t"] = "signed char" if bits == 8 else name
            words[f"uint{bits}_t"] = "unsigned" if name == "int" else f"unsigned {name}"
        text = re.sub(r"\w+", lambda word: words.get(word[0], word[0]), text)
        return re.sub(r"(?<= = )\((-\w+ - 1)\)(?=;)", r"\1", text)

    def _preamble(self, test: FlatProgram, text: str) -> list[str]:
        """`abort` and `exit` are declared by hand, since gcc's maintainers want a file without headers."""
        headers = library.preamble(re.sub(r"__builtin_\w+|\bexit\(", "", text), self._dialect)
        own = {r"\babort\(": "void abort(void);", r"\bexit\(": "void exit(int);"}
        pragma = ["#pragma STDC FP_CONTRACT OFF"] if usage.multiplies_floats(test) else []
        return [*headers, *pragma, *(line for use, line in own.items() if re.search(use, text))]


def _initialize(lines: list[str]) -> None:
    heading = start = lines.index(_HEADING) + 1
    while _ANY_LOCAL.fullmatch(lines[start]):
        start += 1
    # A routine's names differ from the global ones, so only one of these lines can declare a name.
    scope = [at for at in range(start) if at >= heading or not lines[at].startswith(" ")]

    def initialize(name: str, values: dict[int | None, str]) -> bool:
        size = "" if None in values else r"\[\d+\]"
        for at in scope:
            if found := re.fullmatch(rf"( *{_TYPE} {name}{size})(?: = 0| = \{{0\}})?;", lines[at]):
                value = values.get(None) or elements(values, "[{}] = {}")
                lines[at] = f"{found[1]} = {_VECTOR_TYPE.sub('', value)};"
                return True
        return False

    move_stores(lines, start, initialize)


def _joined(lines: list[str]) -> list[str]:
    """Joins neighbouring declarations of one type. No line grows too long to read."""
    joined: list[str] = []
    for line in lines:
        last, this = _DECLARATION.fullmatch(joined[-1] if joined else ""), _DECLARATION.fullmatch(line)
        if last and this and last["type"] == this["type"] and len(last[0] + this["names"]) < 78:
            joined[-1] = f"{last[0][:-1]}, {this['names']};"
        else:
            joined.append(line)
    return joined
