"""Kernels that index an array: under tests that may or may not keep the index in bounds, and in loops."""

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from mica.reference.arithmetic import wrap

_INDICES = (
    *["x"] * 5,
    "s",
    "y",
    "x {+?|-?} {1|1|2|y}",
    "HI -? x",
    "x and {HI|M1|3}",
    "{Opposite|Narrow|Unsigned|Wide}(x)",
    "x {mod|div|shr} {2|N1}",
    "x *? 2",
)
_CALLS_OF_A_RECURRENCE = 5
_LIMITS = "{LO|HI|HI|(HI + 1)|(LO + 1)|0|y}"


@production("tested_index", Symbol.KERNEL, 4, "arrays", "division", "shifts")
def tested_index(maker: Maker) -> Kernel | None:
    """A few accesses to an array, in which one bounds check may imply the next. `s` is near a bound."""
    holes = maker.holes()
    holes.values["LO"] = maker.pick((0, 0, 1, 1, 2, -2 * holes.type.signed))
    indices = [holes.fill(each) for each in maker.choices.sample(_INDICES, 2)]

    def access() -> str:
        index = maker.pick(indices) if maker.chance(75) else "{LO|HI|s}"
        use = maker.pick(("r := t[@]", "r := t[@]", "writeln(t[@])", "t[@] := 5")).replace("@", index)
        if maker.chance(30):
            return use
        tested = index if maker.chance(60) else "x"
        tests = (f"{tested} {{<|<=}} {{HI|(HI + 1)}}", f"{tested} CMP {_LIMITS}")
        both = f"({tested} {{>=|>=|>}} LO) and ({tested} {{<=|<=|<}} HI)"
        return f"if {maker.pick((*tests, both))} then {use}{{|| else r := 7}}"

    start = (
        f"s := {wrap(int(str(holes[maker.pick(('LO', 'HI'))])) + maker.between(-1, 1), holes.type)}; r := 3"
    )
    steps = [start, *(access() for _ in range(maker.between(1, 3))), "writeln(r)"]
    return maker.kernel(";\n".join(steps), holes)


@production("array_recurrence", Symbol.KERNEL, 3, "arrays")
def array_recurrence(maker: Maker) -> Kernel | None:
    """A loop whose rounds load and store neighbouring elements, and so depend on each other."""
    holes = maker.holes()
    low = maker.pick((0, 0, 1))
    holes.values |= {"LO": low, "HI": low + 5}
    array = maker.pick(("t", "scratch"))
    indices = maker.choices.sample(("i", "i", "i", "i - 1", "i + 1", "LO + 2", "(x and 3) + LO"), 3)

    def element() -> str:
        return f"{array}[{maker.pick(indices)}]"

    def access() -> str:
        stores = (f"{element()} := {{i|i +% x|N1|r|{element()} +% 1}}",) * 2
        return maker.pick((*stores, f"writeln({element()})", f"r := r +% {element()}"))

    body = "; ".join(access() for _ in range(maker.between(2, 3)))
    bounds = maker.pick(("LO + 1 to HI - 1", "HI - 1 downto LO + 1", "LO + 1 to LO + (y and 3)"))
    after = f"writeln({{r|r, ' ', {array}[LO + 2]|r, ' ', {array}[LO + 1], ' ', {array}[HI - 1]}})"
    return maker.kernel(
        f"for i := {bounds} do begin {body} end;\n{after}", holes, most_calls=_CALLS_OF_A_RECURRENCE
    )
