"""A kernel, and how one is made from text: its holes are filled, and the names that it uses are declared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzz.generate.core.choices import Choices
from fuzz.generate.kernels.values import Constants
from mica.syntax.parser import parse
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS
from mica.tree.types import FLOAT64, INT64, INTEGERS, Scalar, with_sign

SEPARATOR = "\n---\n"
"""In a kernel's text, declarations stand before it and statements after."""
WRAPPING_OPERATORS = ("+%", "-%", "*%", "and", "or", "xor")
INTEGER_OPERATORS = (*WRAPPING_OPERATORS, "+", "-", "*", "div", "mod", "shl", "shr")
FLOAT_OPERATORS = ("+", "-", "*", "/")

_HOLE = re.compile(r"\b(?:[CKPMN]\d|CMP\d?|OP\d?|T|U|Wide|Narrow|Signed|Unsigned|Opposite|W|MIN|MAX|LO|HI)\b")
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_MAYBE_WRAPPING = re.compile(r"(?<=[-+*])\?")
_SUM = re.compile(r"\((-?\d{1,20}) ([-+]) (-?\d{1,20})\)")
"""Matches `(3 - 1)`. `fill` folds it, since a literal takes its neighbour's type and a sum does not."""
_WORD = re.compile(r"[a-z]\w*")
_STATEMENT = re.compile(r":=|;|\b(?:write|writeln|if|case|while|repeat|for|inc|dec)\b")
_PROCEDURE = re.compile(r"\bprocedure +(\w+)")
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
_LOOP = re.compile(r"\b(?:for|while|repeat|goto|depth)\b")
_CHANGES_INPUT = re.compile(r"\b[xyzu] *:=|\b(?:inc|dec) *\( *[xyzu]\b")
_NOT_SIMPLE = frozenset([*_GLOBALS, "scratch", "exit"])
_LABEL = re.compile(r"l\d")
_SIGNS_OF_FEATURES = {
    "floats": r"float64|trunc|round|sqrt|\d\.\d|/",
    "arrays": r"\barray\b",
    "records": r"\brecord\b",
    "recursion": r"\bforward\b|\bdepth\b",
    "var_parameters": r"\([^()]*\bvar\b",
    "volatile": r"\bvolatile\b",
    "atomic": r"\batomic\b",
    "case": r"\bcase\b",
    "goto": r"\bgoto\b",
    "division": r"\b(?:div|mod)\b",
    "shifts": r"\bsh[lr]\b",
    "constants": r"\bconst\b",
}


@dataclass(slots=True, eq=False)
class Variant:
    """A few statements without loops or memory, which depend on nothing but the kernel's inputs."""

    statements: list[nodes.Statement]
    shape: int | None = None
    """Its number among the expressions of two operators."""


@dataclass(slots=True, eq=False)
class Kernel:
    declarations: list[nodes.Declaration]
    """Its own types, globals and helpers."""
    routine: nodes.Routine
    """Its parameters are the kernel's inputs."""
    variants: list[Variant] = field(default_factory=list)
    """If there are any, they make up the routine's body, and may be run apart."""
    loops: bool = False
    most_calls: int | None = None


class Holes:
    """The values of one kernel's holes. A hole has the same value wherever it stands."""

    def __init__(self, choices: Choices, type: Scalar, other: Scalar) -> None:
        self.choices, self.type = choices, type
        self.constants = Constants(choices, type)
        self.values: dict[str, object] = {"T": type.name, "U": other.name}
        self._wraps = type is not FLOAT64 and choices.chance(50)

    def fill(self, text: str) -> str:
        """Raises `KeyError` for a hole that the type has no value for, such as `W` for a float."""
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda found: self.choices.pick(found[1].split("|")), text)
        text = _MAYBE_WRAPPING.sub("%" if self._wraps else "", text)
        text = _HOLE.sub(lambda found: str(self[found[0]]), text)
        return _SUM.sub(lambda found: f"({int(found[1]) + int(found[2] + '1') * int(found[3])})", text)

    def redraw(self) -> None:
        """For another variant: the types stay, and most other holes are drawn again."""
        self._wraps = self.type is not FLOAT64 and self.choices.chance(60)
        kept = [name for name in self.values if name in ("T", "U") or self.choices.chance(30)]
        self.values = {name: self.values[name] for name in kept}
        self.constants.forget([value for value in self.values.values() if isinstance(value, int)])

    def __getitem__(self, hole: str) -> object:
        if hole not in self.values:
            self.values[hole] = self._draw(hole)
        return self.values[hole]

    def _draw(self, hole: str) -> object:
        choices, type, constants = self.choices, self.type, self.constants
        match hole.rstrip("0123456789"):
            case "CMP":
                return choices.pick(COMPARISONS)
            case "OP":
                return choices.pick(FLOAT_OPERATORS if type is FLOAT64 else INTEGER_OPERATORS)
            case "C":
                return constants.any()
            case "LO":
                return choices.pick((0, 0, 0, 1, 1, -2 if type.signed else 2))
            case "HI":
                return int(str(self["LO"])) + choices.pick((3, 3, 7, 1, 2, 4, 9, 15))
        if type is FLOAT64:
            raise KeyError(hole)
        match hole.rstrip("0123456789"):
            case "K":
                return constants.count()
            case "P":
                return constants.power()
            case "M":
                return constants.mask()
            case "N":
                return constants.small()
            case "Wide":
                wider = [each for each in INTEGERS if each.size > type.size and each.holds(type)]
                return choices.pick(wider or [with_sign(INT64, type.signed)]).name
            case "Narrow":
                return choices.pick([each for each in INTEGERS if each.size < max(type.size, 2)]).name
            case "Signed" | "Unsigned" | "Opposite":
                return with_sign(type, hole == "Signed" or (hole == "Opposite" and not type.signed)).name
        return {"W": type.bits, "MIN": type.low, "MAX": type.high}[hole]


def _as_statement(code: str, helpers: str = "") -> str:
    """An expression is printed. Its parenthesis closes on a new line, since it may end in a comment."""
    is_call = any(re.match(rf"\s*{name}\b", code) for name in _PROCEDURE.findall(helpers))
    return code if is_call or _STATEMENT.search(code) else f"writeln({code}\n)"


def is_simple(code: str) -> bool:
    """Whether it has no loop, jump, call or memory, and so can be one of several variants in a kernel."""
    if SEPARATOR in code or _LOOP.search(code) or _CHANGES_INPUT.search(code):
        return False
    return _NOT_SIMPLE.isdisjoint(_WORD.findall(code))


def variants_code(codes: Sequence[str]) -> str:
    """Each goes inside an `if true`, by which `parse_kernel` finds it again, and starts with fresh locals."""
    variants = []
    for code in codes:
        used = set(_WORD.findall(code))
        resets = [f"{name} := {'false' if name == 'flag' else 0}; " for name in _LOCALS if name in used]
        variants.append(f"if true then begin {''.join(resets)}{_as_statement(code)}\nend")
    return ";\n".join(variants)


def program_text(code: str, holes: Holes) -> str:
    """A program whose last routine is the kernel. `code` has no holes left, and may be one expression."""
    helpers, _, body = code.rpartition(SEPARATOR)
    body = _as_statement(body, helpers)
    own, used = set(_WORD.findall(body)), set(_WORD.findall(code))

    def declared(names: dict[str, str], among: set[str]) -> list[str]:
        return [f"{name}: {type}" for name, type in names.items() if name in among]

    def section(word: str, entries: list[str]) -> str:
        return f"{word} {'; '.join(entries)};\n" if entries else ""

    labels = ", ".join(sorted(filter(_LABEL.fullmatch, own)))
    outer, inner = section("var", declared(_GLOBALS, used)), section("var", declared(_LOCALS, own))
    types = section(
        "type", [f"{name} = {type}" for name, type in _TYPES.items() if name in outer + inner + code]
    )
    heading = f"procedure kernel({'; '.join(declared(_PARAMETERS, own))});\n{inner}"
    heading += f"label {labels};\n" if labels else ""
    return f"{holes.fill(types + outer)}{helpers}\n{holes.fill(heading)}begin\n{body}\nend;\nbegin end."


def parse_kernel(text: str, *, of_variants: bool = False) -> Kernel:
    """Raises `CompileError`."""
    *declarations, routine = parse(text).declarations
    assert isinstance(routine, nodes.Routine)
    variants = (
        [Variant(each.then) for each in routine.body if isinstance(each, nodes.If)] if of_variants else []
    )
    return Kernel(declarations, routine, variants, bool(_LOOP.search(text)))


def needs_any(text: str, features: tuple[str, ...]) -> bool:
    return any(re.search(_SIGNS_OF_FEATURES[name], text) for name in features if name in _SIGNS_OF_FEATURES)
