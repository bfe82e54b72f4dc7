"""The productions of programs of vectors."""

import re
from dataclasses import replace
from functools import cache

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.profile import Idiom
from fuzz.generate.kernels.holes import VectorHoles
from fuzz.generate.kernels.idioms.library import TYPES, built_in_idioms
from fuzz.generate.kernels.idioms.productions import kernel_of_idiom, next_idiom
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR
from fuzz.generate.kernels.vectors.expressions import VectorExpressions, most_bytes, vector_types
from mica.tree.types import FLOAT64, INTEGERS, Vector

_ONLY_FOR_SCALARS = re.compile(
    r"\b(if|do|ord|odd|sqr|as|float64|trunc|round|writeln|U)\b|(div|mod) [^CPN\d]|[;\[]"
)
_CHECKED = re.compile(r"(?<= )[-+*](?= )")
_LONGEST_TABLE = 40
"""Filling it must leave some of a call's steps for the rest of the kernel."""


def _holes(maker: Maker, types: list[Vector]) -> VectorHoles:
    """A program's kernels have few types, because each type needs its own routines to read and to write."""
    usual = [each for each in types if each.element in maker.integer_types or each.element is FLOAT64]
    return VectorHoles(maker.choices, maker.pick(usual or types), maker.pick(INTEGERS))


class _Scene:
    """The inputs of one kernel, and the expressions over them."""

    def __init__(self, maker: Maker, most_lanes: int = 64) -> None:
        types = vector_types(maker)
        self.holes = _holes(maker, [each for each in types if each.length <= most_lanes])
        self.type = self.holes.vector
        # Code that is written for one instruction set keeps to the size of its registers.
        self.types = [each for each in types if each.size == self.type.size] if maker.chance(35) else types
        leaves = dict.fromkeys("xyz"[: maker.pick((1, 2, 2, 2, 3))], self.type)
        self.expressions = VectorExpressions(maker, self.types, leaves, "u")
        self._maker = maker

    def other_type(self) -> Vector:
        maker, own = self._maker, self.type
        near = [each for each in self.types if own.size == each.size or own.length == each.length]
        return own if maker.chance(55) else maker.pick(near if maker.chance(75) else self.types)

    def value(self, type: Vector, most_depth: int = 4) -> str:
        return self.expressions.value(type, self._maker.between(2, most_depth))

    def shown(self) -> str:
        """Mostly a vector, and at times a scalar that is taken from one."""
        type = self.other_type()
        return self.expressions.scalar(type.element, 3) if self._maker.chance(15) else self.value(type)

    def condition(self) -> str:
        """Whether any lane, or every lane, passes a test."""
        maker, mask = self._maker, self.expressions.comparison(self.other_type(), 1)
        return f"{maker.pick(('reduceor', 'reduceand'))}{mask} {maker.pick(('=', '<>'))} 0"

    def kernel(self, declarations: str, statements: list[str]) -> Kernel | None:
        return self._maker.kernel(f"{declarations}{SEPARATOR}{'; '.join(statements)}", self.holes)


@production("vector_expression", Symbol.VECTOR_KERNEL, 40)
def vector_expression(maker: Maker) -> Kernel | None:
    scene = _Scene(maker)
    return scene.kernel("", [f"writeln({scene.shown()})" for _ in range(maker.between(1, 3))])


@production("vector_statements", Symbol.VECTOR_KERNEL, 20)
def vector_statements(maker: Maker) -> Kernel | None:
    """Vectors with several uses, that are changed in single lanes, in branches and in loops."""
    scene, statements = _Scene(maker), []
    variables = {name: scene.other_type() for name in "abc"[: maker.between(1, 3)]}
    for name, type in variables.items():
        statements.append(f"{name} := {scene.value(type, 3)}")
        scene.expressions.leaves[name] = type
        if maker.chance(35):
            for _ in range(maker.between(1, 3)):
                at = (
                    f"u and {type.high}"
                    if maker.chance(20)
                    else maker.pick((0, maker.choices.below(type.length)))
                )
                statements.append(f"{name}[{at}] := {scene.expressions.scalar(type.element, 1)}")
        elif maker.chance(45):
            heads = (f"if {scene.condition()} then", "if odd(u) then", "for k := 0 to int32(u and 3) do")
            statements.append(f"{maker.pick(heads)} {name} := {scene.value(type, 2)}")
    statements += (f"writeln({each})" for each in (scene.shown(), *maker.choices.sample([*variables], 2)))
    declared = "".join(f"{name}: {type}; " for name, type in variables.items())
    inputs = [name for name in "xyzu" if re.search(rf"\b{name}\b", "; ".join(statements))]
    parameters = "; ".join(f"{name}: {'U' if name == 'u' else 'T'}" for name in inputs)
    work = f"procedure work({parameters}); var {declared}k: int32; begin {'; '.join(statements)} end;"
    return scene.kernel(work, [f"work({', '.join(inputs)})"])


@production("vectors_in_memory", Symbol.VECTOR_KERNEL, 15, "var_parameters")
def vectors_in_memory(maker: Maker) -> Kernel | None:
    """Operands and results behind pointers, whose loads and stores a backend may fold, narrow or reorder."""
    scene = _Scene(maker)
    scene.expressions.leaves = {"a": scene.type, "b": scene.type}
    result = scene.other_type()
    steps = [f"c := {scene.value(result)}"]
    if maker.chance(50):
        at, lane = maker.choices.below(scene.type.length), scene.expressions.scalar(scene.type.element, 1)
        store = f"a[{at}] := {lane}" if maker.chance(40) else f"a := {scene.value(scene.type, 2)}"
        steps.insert(maker.choices.below(2), store)
    heading = f"procedure work(var a, b: T; var c: {result}; u: U)"
    work = f"var out: {result}; {heading}; begin {'; '.join(steps)} end;"
    call = f"work(m, {{n|n|n|m}}, {'{out|out|m}' if result is scene.type else 'out'}, u)"
    return scene.kernel(work, ["m := x; n := y", call, "writeln(out)", "writeln(m)"])


@production("vectors_from_array", Symbol.VECTOR_KERNEL, 8, "arrays")
def vectors_from_array(maker: Maker) -> Kernel | None:
    """Loads that overlap or follow each other, at fixed places and at ones that may be past the end."""
    scene = _Scene(maker, most_lanes=16)
    type, low = scene.type, maker.pick((0, 0, 1, -3))
    high = min(low + _LONGEST_TABLE - 1, low + 2 * type.length + maker.pick((-1, 0, 6)))
    starts = [str(low + each) for each in (0, 1, type.length, maker.choices.below(type.length))]
    starts += [f"int32(u and {each}) + {low}" for each in (1, type.high, 4 * type.length - 1)]
    scene.expressions.leaves = {
        f"load(row, {each}, {type.length})": type for each in maker.choices.sample(starts, 3)
    }
    lane = type.element
    declarations = (
        f"var row: array[{low}..{high}] of {lane};"
        f"procedure fill(a: T); var k: int32; begin for k := {low} to {high} do "
        f"row[k] := a[k and {type.high}] {'+' if lane is FLOAT64 else 'xor'} {lane}(k div {type.length}) end;"
    )
    return scene.kernel(declarations, ["fill(x)", f"writeln({scene.shown()})", f"writeln({scene.shown()})"])


@cache
def _idioms() -> list[Idiom]:
    """Those written for vectors, and the expressions on integers that suit vectors too."""
    suited = [
        each
        for each in built_in_idioms()
        if each.types != "float" and not _ONLY_FOR_SCALARS.search(each.text)
    ]
    wrapping = [replace(each, text=_CHECKED.sub(r"\g<0>%", each.text)) for each in suited]
    return [each for each in built_in_idioms() if each.types == "vector"] * 2 + wrapping


@production("vector_idiom", Symbol.VECTOR_KERNEL, 25)
def vector_idiom(maker: Maker) -> Kernel | None:
    idiom = next_idiom(maker, [each for each in maker.profile.idioms if each.types == "vector"], _idioms())
    widens = "Wide" in idiom.text
    suited = (each for each in vector_types(maker) if each.element in TYPES[idiom.types])
    types = [
        each for each in suited if not widens or (each.size < most_bytes(maker) and each.element.size < 8)
    ]
    return kernel_of_idiom(maker, idiom, _holes(maker, types), changed=maker.chance(25)) if types else None
