"""Kernels of a few functions that call each other, in any direction and with their arguments exchanged.

Each function does very little itself, so that what it may read, write or trap on comes from its callees.
"""

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR

_CALLS = 8


@production("call_graph", Symbol.KERNEL, 4, "recursion", "var_parameters")
def call_graph(maker: Maker) -> Kernel | None:
    holes = maker.holes()
    names = [f"f{number}" for number in range(maker.pick((1, 1, 2, 2, 3)))]
    references = ["p", "q", "o"][: maker.pick((0, 1, 2, 2, 2, 3))]
    parameters = "".join(["depth: int32; v: T", *(f"; var {name}: T" for name in references)])
    headings = [f"function {name}({parameters}): T;" for name in names]

    def call(depth: str, value: str, places: list[str]) -> str:
        passed = maker.choices.sample(places, len(references))
        passed = [maker.pick(passed) for _ in passed] if maker.chance(20) else passed
        return f"{maker.pick(names)}({', '.join([depth, value, *passed])})"

    def body() -> str:
        place = maker.pick([*references, *references, "m"])
        effects = [f"{place} := v", f"{place} := {place} +% 1", f"result := {place}"] * 2
        steps = [maker.pick([*effects, "writeln(v)", "result := v + C1", "result := v"])]
        for _ in range(maker.pick((1, 1, 1, 2))):
            places = references if maker.chance(75) else [*references, "m", "n"]
            deeper = call("depth - 1", "{v|v +% 1}", places)
            steps.insert(maker.between(0, len(steps)), f"if depth > 0 then result := result +% {deeper}")
        return f"begin\n{'; '.join(steps)}\nend;"

    # The caller's cells are distinct, and two of them may be its own.
    cells = ["m", "n", "pair.a" if maker.allows("records") else "s", "r"]
    used = maker.choices.sample(cells, max(2, len(references)))
    outer = call("{1|2|3|int32(y and 3)}", "x", used)
    before = [f"{cell} := {{y|{maker.between(1, 99)}}}" for cell in used if maker.chance(70)]
    between = maker.pick(("", f"{maker.pick(used)} := x +% 1", f"writeln({maker.pick(used)})"))
    forms = (
        f"writeln({outer})",
        f"j := {outer}; {between}; if y CMP C1 then writeln(j)",
        f"j := {outer}; {between}; writeln(j, ' ', {outer})",
        f"for i := 1 to 2 do begin writeln({outer}); {between} end",
    )
    after = [f"writeln({cell})" for cell in used]
    declarations = [f"{heading} forward;" for heading in headings[1:]]
    declarations += [f"{heading}\n{body()}" for heading in headings]
    code = "\n".join(declarations) + SEPARATOR + ";\n".join([*before, maker.pick(forms), *after])
    return maker.kernel(code, holes, most_calls=_CALLS)
