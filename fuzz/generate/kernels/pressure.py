"""Kernels with more values alive than there are registers, so that operations meet operands in memory."""

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.kernels.expressions import number_holes
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR
from mica.tree.nodes import COMPARISONS
from mica.tree.operators import BITWISE, ON_FLOATS, SHIFTS, WRAPPING
from mica.tree.types import FLOAT64


@production("many_values", Symbol.KERNEL, 1, "pressure")
def many_values(maker: Maker) -> Kernel | None:
    """Many values stay alive across a call, a loop or both, and are then combined in pairs."""
    holes = number_holes(maker)
    is_float = holes.type is FLOAT64
    names = [f"v{number}" for number in range(maker.between(7, 18))]
    step = "+" if is_float else "{xor|+%}"
    statements = [f"{name} := {maker.pick('xy')} {step} {3 * at + 1}" for at, name in enumerate(names)]
    ring = maker.choices.sample(names, maker.pick((2, 3, len(names), len(names))))
    moves = [f"{to} := {origin}" for to, origin in zip(["w", *ring], [*ring, "w"], strict=True)]
    crossings = ["touch(x)", f"for k := 1 to {{3|ord(x < y) + 1}} do begin {'; '.join(moves)} end"]
    statements += maker.choices.sample(crossings, maker.between(1, 2))
    others = [each for each in maker.operators(holes.type) if each.traps and each not in SHIFTS]
    operators = [*COMPARISONS, *(ON_FLOATS if is_float else (*WRAPPING, *BITWISE, maker.pick(others)))]
    chosen = maker.choices.sample(operators, 3)
    for name in maker.choices.sample(names, len(names)):
        operator, other = (
            maker.pick(chosen),
            maker.pick((maker.pick(names), maker.pick(names), "m", "y", "C1")),
        )
        value = f"{name} {operator} {other}" if maker.chance(70) else f"{other} {operator} {name}"
        as_branch = operator in COMPARISONS and maker.chance(30)
        statements.append(f"if {value} then writeln({name})" if as_branch else f"writeln({value})")
    helpers = "procedure touch(v: T); begin m := v end;\n"
    helpers += f"procedure work(x, y: T);\nvar {', '.join(names)}, w: T; k: int32;\nbegin\n"
    return maker.kernel(helpers + ";\n".join(statements) + f"\nend;{SEPARATOR}work(x, y);", holes)
