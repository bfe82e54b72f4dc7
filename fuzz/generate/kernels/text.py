"""Turns a kernel's text into a tree. The usual names need no declaration there, so they are declared here."""

from collections.abc import Collection
from contextlib import suppress

from fuzz.generate.kernels.holes import Holes
from fuzz.generate.kernels.kernel import Kernel, kernel_of
from mica.syntax.errors import LINE_END, CompileError
from mica.syntax.lexer import TOKEN, scan
from mica.syntax.parser import parse
from mica.tree import nodes

SEPARATOR = "\n---\n"
"""In a kernel's text, declarations stand before it and statements after."""
_PARAMETERS = {"x": "T", "y": "T", "z": "T", "u": "U"}
_LOCALS = {"r": "T", "s": "T", "i": "T", "j": "T", "flag": "boolean", "scratch": "Table"}
_GLOBALS = {
    "m": "T",
    "n": "T",
    "t": "Table",
    "t2": "Table",
    "pair": "TwoFields",
    "pair2": "TwoFields",
    "port": "volatile T",
    "shared": "atomic T",
}
_TYPES = {"Table": "array[LO..HI] of T", "TwoFields": "record a, b: T end"}
_LABELS = [f"l{number}" for number in range(10)]


class InvalidText(Exception):
    """A kernel's text is not valid Mica."""

    def __init__(self, error: CompileError, text: str) -> None:
        line = LINE_END.split(text)[error.line - 1]
        super().__init__(f"{error.message}, in `{line.strip()}`")
        self.place = error.line, error.column
        self.word = "".join(TOKEN.findall(line, error.column - 1)[:1]).lower()
        """The token at that place."""


def parse_kernel(
    code: str, holes: Holes, *, is_expression: bool = False, own: Collection[str] = ()
) -> Kernel:
    """Parses code whose holes are filled. Raises `InvalidText`.

    An expression is printed. `own` lists the usual names that the code declares itself.
    """
    helpers, _, body = code.rpartition(SEPARATOR)
    in_helpers, in_body = (
        {word.lower() for word in scan(each)[0]}.difference(own) for each in (helpers, body)
    )
    words = in_helpers | in_body

    def declared(names: dict[str, str], among: set[str], sign: str = ":") -> list[str]:
        return [f"{name}{sign} {type}" for name, type in names.items() if name.lower() in among]

    def section(word: str, entries: list[str]) -> str:
        return f"{word} {'; '.join(entries)};\n" if entries else ""

    words |= {type.lower() for name, type in (_GLOBALS | _LOCALS).items() if name in words and type in _TYPES}
    words.difference_update(own)
    outer = section("type", declared(_TYPES, words, " =")) + section("var", declared(_GLOBALS, words))
    heading = f"procedure kernel({'; '.join(declared(_PARAMETERS, in_body))});\n"
    heading += section("var", declared(_LOCALS, in_body))
    heading += "".join(f"label {each};\n" for each in _LABELS if each in in_body)
    # The body has its lines to itself, so it may end in a comment, and its errors have the same places.
    opening, closing = ("writeln(", ")") if is_expression else ("", "")
    routine = f"{holes.fill(heading)}begin {opening}\n{body}\n{closing} end;"
    text = f"{holes.fill(outer)}{helpers}\n{routine} begin end."
    try:
        return kernel_of(parse(text))
    except CompileError as error:
        raise InvalidText(error, text) from None


def parse_idiom(code: str, holes: Holes, own: frozenset[str] = frozenset()) -> Kernel:
    """Parses code that a person wrote: an expression or statements, which may declare a usual name."""
    errors = []
    for is_expression in True, False:
        try:
            kernel = parse_kernel(code, holes, is_expression=is_expression, own=own)
        except InvalidText as error:
            errors.append(error)
            continue
        outer = {each.name.lower() for each in kernel.declarations if not isinstance(each, nodes.Forward)}
        hidden = outer.intersection([*_PARAMETERS, *_LOCALS, *_LABELS]) - own
        return parse_idiom(code, holes, own | hidden) if hidden else kernel
    furthest = max(errors, key=lambda error: error.place)
    # The parser may have stopped at a second declaration of a name that was declared for the code.
    if furthest.word in {name.lower() for name in _GLOBALS | _TYPES | _PARAMETERS | _LOCALS} - own:
        with suppress(InvalidText):
            return parse_idiom(code, holes, own | {furthest.word})
    raise furthest
