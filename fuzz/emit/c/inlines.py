"""Applies recipes: in place where that repeats no work, and otherwise as small inline functions.

A function chooses with `#if` between a recipe's shortcut and its plain form, so one file suits every
compiler. Its name has capitals, which the names from a program never have.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from fuzz.emit.c import recipes
from fuzz.emit.c.arithmetic import Arithmetic
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.recipes import Recipe, Recipes
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.vector_types import Operand, type_name, vector
from fuzz.emit.choices import ChosenSpellings
from fuzz.emit.code import Binding, Code
from mica.tree.intrinsics import Form, Operation
from mica.tree.types import FLOAT64, Vector, lane_of

ALWAYS_INLINE = "__attribute__((always_inline)) "

_OPERAND = re.compile(r"\b[abc]\b")
_BUILT_IN = re.compile(r"__builtin_\w+")
_BRACKETS = re.compile(r"\([^()]*\)|\{[^(){}]*\}")
_CHEAP = re.compile(r"-?\w+(?:\[\w+\])?")


class Inlines:
    def __init__(
        self, dialect: Dialect, choices: ChosenSpellings, arithmetic: Arithmetic, prefix: str
    ) -> None:
        self._dialect, self._choices, self._arithmetic, self._prefix = dialect, choices, arithmetic, prefix
        self._definitions: dict[str, str] = {}
        """By name. Each comes after those that it calls."""
        self._assumes_byte_order = False
        self._shuffles: dict[tuple[Operand, tuple[int, ...]], int] = {}

    def apply(
        self, operation: Operation, type: Operand, operands: Sequence[Code], numbers: tuple[int, ...] = ()
    ) -> Code:
        """The operands have this type, or the one to which C promotes it. `SELECT` first takes a mask."""
        name, result, parameters = f"{operation.name}_{type.name}", type, [type] * len(operands)
        wants_idiom = self._choices.picks(Spelling.IDIOMS, operation, type)
        if operation is Operation.SHUFFLE:
            assert isinstance(type, Vector)
            recipe = (recipes.gathering if wants_idiom else recipes.shuffle)(type, numbers)
            result = vector(type.element, len(numbers))
            name = f"SHUFFLE{self._shuffles.setdefault((type, numbers), len(self._shuffles) + 1)}"
        elif operation is Operation.SELECT:
            assert isinstance(type, Vector)
            recipe, parameters[0] = recipes.blend(type), type.mask if type.element is FLOAT64 else type
        else:
            recipe = Recipes(type, self._dialect, self._arithmetic, self._inner).of(operation)
            result = lane_of(type) if operation.form is Form.REDUCTION else type
            if wants_idiom:
                recipe = replace(recipe, shortcut="")
        return self._applied(name, recipe, result, parameters, operands)

    def reinterpret(self, source: Operand, result: Operand, operand: Code) -> Code:
        recipe = recipes.reinterpretation(source, result)
        return self._applied(f"AS_{result.name}_{source.name}", recipe, result, [source], [operand])

    def definitions(self, text: str) -> list[str]:
        """The functions that the text needs. Some others were made for spellings that were then not used."""
        needed: list[str] = []
        for name, definition in reversed(self._definitions.items()):
            if any(f"{name}(" in each for each in (*needed, text)):
                needed.insert(0, definition)
        # Any other false assumption keeps the file from building by itself.
        return [f'_Static_assert({recipes.LITTLE_ENDIAN}, "");'] * self._assumes_byte_order + needed

    def _inner(
        self, operation: Operation, type: Operand, *operands: str, numbers: tuple[int, ...] = ()
    ) -> str:
        return self.apply(operation, type, [_code(each) for each in operands], numbers).at(Binding.PREFIX)

    def _applied(
        self, name: str, recipe: Recipe, result: Operand, parameters: list[Operand], operands: Sequence[Code]
    ) -> Code:
        recipe = self._decided(recipe)
        uses = _OPERAND.findall(recipe.result)
        pairs = dict(zip("abc", operands, strict=False))
        if not (recipe.steps or recipe.shortcut) and all(
            uses.count(letter) == 1 or _CHEAP.fullmatch(operand.text) for letter, operand in pairs.items()
        ):
            code = _substituted(recipe.result, pairs)
            if isinstance(result, Vector):
                return code
            return Code(f"({type_name(result)}){code.at(Binding.PREFIX)}", Binding.PREFIX)
        name = self._prefix + name
        declared = ", ".join(
            f"{type_name(type)} {letter}" for type, letter in zip(parameters, pairs, strict=True)
        )
        body = f"{recipe.steps} return {recipe.result};".lstrip()
        if recipe.shortcut:
            body = f"\n#if {_condition(recipe)}\n  return {recipe.shortcut};\n#else\n  {body}\n#endif\n"
        else:
            body = f" {body} "
        heading = f"static inline {ALWAYS_INLINE}{type_name(result)} {name}({declared})"
        self._definitions.setdefault(name, f"{heading} {{{body}}}")
        return Code(f"{name}({', '.join(each.text for each in operands)})")

    def _decided(self, recipe: Recipe) -> Recipe:
        """Keeps only one of the recipe's two forms, if the dialect knows whether its condition holds."""
        if recipe.shortcut:
            for part, holds in self._dialect.assumptions:
                if part in _condition(recipe):
                    self._assumes_byte_order |= part == recipes.LITTLE_ENDIAN
                    return Recipe(recipe.shortcut) if holds else replace(recipe, shortcut="")
        return recipe


def _condition(recipe: Recipe) -> str:
    return recipe.condition or f"__has_builtin({_BUILT_IN.findall(recipe.shortcut)[0]})"


def _code(text: str) -> Code:
    """In a recipe, only a binary or conditional operator has a space beside it outside all brackets."""
    outline, count = text, 1
    while count:
        outline, count = _BRACKETS.subn("@", outline)
    if " " in outline:
        return Code(text, Binding.LOOSE)
    return Code(text, Binding.ATOM if outline[0].isidentifier() else Binding.PREFIX)


def _substituted(text: str, operands: dict[str, Code]) -> Code:
    def operand(found: re.Match[str]) -> str:
        before, after = text[: found.start()], text[found.end() :]
        if before.endswith(("(", ", ")) and after.startswith((",", ")")):
            return operands[found[0]].text
        return operands[found[0]].at(
            Binding.ATOM if before.endswith("-") or after[:1] == "[" else Binding.PREFIX
        )

    return operands[text] if text in operands else Code(_OPERAND.sub(operand, text), _code(text).binding)
