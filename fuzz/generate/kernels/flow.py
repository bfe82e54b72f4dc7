"""Kernels that are small random flow graphs, on a few cells of memory and operations that can trap."""

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.kernels.expressions import Expressions, number_holes
from fuzz.generate.kernels.holes import Holes
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR
from mica.tree.types import FLOAT64

_NESTED = "var grid: array[0..1] of TwoFields;\n"
_CELLS = (
    ((), ("m", "n")),
    ((), ("m", "m", "n")),
    (("arrays",), ("t[LO]", "t[HI]", "t[k]", "t[k]")),
    (("arrays",), ("t[k]", "t[k + 1]", "t[h]", "t[LO + 1]", "t2[k]")),
    (("arrays",), ("scratch[k]", "scratch[LO]", "scratch[h]")),
    (("arrays",), ("scratch[LO]", "t[LO]", "t[k]")),
    (("records",), ("own.a", "pair.a", "pair.b")),
    (("records",), ("pair.a", "pair.b", "pair2.a", "pair2.b")),
    (("records", "arrays"), ("grid[0].a", "grid[1].a", "grid[k - LO].a", "grid[k - LO].b", "pair.a")),
    (("volatile",), ("port", "m")),
    (("atomic",), ("shared", "m", "m")),
)
"""Families of places that may or may not be the same, each with the features that it needs."""
_WHOLE = {
    "t": ("t", "t2"),
    "scratch": ("scratch", "t"),
    "pair": ("pair", "pair2"),
    "own": ("own", "pair"),
    "grid": ("grid[0]", "pair"),
}
"""For the variable of a cell, two aggregates that may be copied one to the other."""
_WHOLE_TYPES = {
    "t": "Table",
    "scratch": "Table",
    "pair": "TwoFields",
    "own": "TwoFields",
    "grid": "TwoFields",
}
_CALLS_OF_A_SEQUENCE = 6
_VARIABLES = ("r", "s")
_LOCAL = ("scratch", "own")


@production("branching_values", Symbol.KERNEL, 6)
def branching_values(maker: Maker) -> Kernel | None:
    """Structured code on a routine's own variables: related tests, and values that meet in phis."""
    holes = number_holes(maker)
    code = _Code(maker, holes, [])
    statements = code.structured(maker.between(3, 5), 2)
    return code.kernel(statements)


@production("memory_cells", Symbol.KERNEL, 5)
def memory_cells(maker: Maker) -> Kernel | None:
    """Structured code that loads, stores, copies and calls."""
    code = _Code(maker, number_holes(maker), _some_cells(maker))
    return code.kernel(code.structured(maker.between(4, 7), 1))


@production("access_sequence", Symbol.KERNEL, 9)
def access_sequence(maker: Maker) -> Kernel | None:
    """A few bare loads, stores and copies in a row. Their order matters, and their values hardly do."""
    code = _Code(maker, number_holes(maker), _some_cells(maker), is_bare=True)
    statements = [code.access() for _ in range(maker.between(3, 6))]
    return code.kernel(statements, most_calls=_CALLS_OF_A_SEQUENCE)


@production("accesses_in_loops", Symbol.KERNEL, 4)
def accesses_in_loops(maker: Maker) -> Kernel | None:
    """Bare accesses and invariant operations in a nest of loops, where a loop may hold several."""
    code = _Code(maker, number_holes(maker, 20), _some_cells(maker), is_bare=True)

    def loop(counters: str) -> str:
        body = [
            loop(counters[1:]) if counters[1:] and maker.chance(45) else code.access_or_invariant()
            for _ in range(maker.between(2, 4) if counters[1:] else maker.pick((1, 1, 2)))
        ]
        rounds = "{2|2|3|(ord(x > y) * 2) as @}".replace("@", code.counter_type)
        return f"for {counters[0]} := 1 to {rounds} do begin\n" + ";\n".join(body) + "\nend"

    return code.kernel([loop("ij")], most_calls=_CALLS_OF_A_SEQUENCE)


@production("flow_graph", Symbol.KERNEL, 5, "goto")
def flow_graph(maker: Maker) -> Kernel | None:
    """Labelled blocks with jumps among them in any direction, and so cycles with several entries."""
    code = _Code(maker, maker.holes(), _some_cells(maker) if maker.chance(45) else [])
    blocks = maker.pick((3, 3, 4, 4, 5, 5, 6, 7))
    statements = [code.simple()] if maker.chance(50) else []
    statements += [f"if {code.condition()} then goto l{maker.between(2, blocks)}"] if maker.chance(60) else []
    for number in range(1, blocks + 1):
        statements.append(f"l{number}:")
        statements += [code.simple() for _ in range(maker.pick((0, 1, 1, 2)))]
        target = maker.between(1, blocks)
        if target <= number:
            # A cycle mostly ends if something that rises on it decides its back edge.
            counter = maker.pick(("i", "i", "j"))
            step = f"{counter} := {counter} {{+|+%}} 1"
            statements.insert(maker.between(max(0, len(statements) - 4), len(statements)), step)
            test = f"{counter} {{<|<=}} {{2|3|(y and 3)}}"
            if maker.chance(35):
                statements.append(f"if {counter} > 3 then exit")
                test = code.condition()
            statements.append(f"if {test} then goto l{target}")
        else:
            statements.append(
                f"if {code.condition()} then goto l{target}" if maker.chance(80) else f"goto l{target}"
            )
    return code.kernel(statements, labels=blocks)


def _some_cells(maker: Maker) -> list[str]:
    family = maker.pick([cells for needs, cells in _CELLS if all(map(maker.allows, needs))])
    return maker.choices.sample(family, maker.pick((2, 2, 3)))


def _root(cell: str) -> str:
    return cell.replace(".", "[").partition("[")[0].rstrip("2")


class _Code:
    """Writes the statements of one kernel. It has few operations and places, so that they keep meeting."""

    def __init__(self, maker: Maker, holes: Holes, cells: list[str], *, is_bare: bool = False) -> None:
        self._maker, self._holes = maker, holes
        self._is_float = holes.type is FLOAT64
        self.counter_type = "int8" if self._is_float else "T"
        low = maker.pick((0, 0, 1))
        holes.values |= {"LO": low, "HI": low + 2}
        self._outer_cells = cells
        self._helpers: list[str] = []
        self._in_loop = False
        # A `var` parameter is another name for one of the cells.
        passable = [cell for cell in cells if _root(cell) not in ("port", "shared", *_LOCAL)]
        count = maker.pick((0, 0, 1, 2)) if passable and maker.allows("var_parameters") else 0
        self._references = {name: maker.pick(passable) for name in "pq"[:count]}
        self._cells = [*cells[: 3 - count], *self._references]
        root = _root(cells[0]) if cells else ""
        root = next((_root(cell) for cell in cells if _root(cell) in _LOCAL), root)
        self._wholes = list(_WHOLE.get(root, ()))
        self._whole_parameter = ""
        if root in ("t", "pair", "grid") and maker.chance(40):
            # A whole aggregate comes as a parameter too, by reference or as a copy.
            mode = "var " if maker.allows("var_parameters") and maker.chance(65) else ""
            self._whole_parameter = f"; {mode}whole: {_WHOLE_TYPES[root]}"
            self._cells.append("whole[{k|LO}]" if root == "t" else "whole.{a|a|b}")
            self._wholes += "whole", "whole"
        leaves = ["x", "y", "x", "y", *_VARIABLES, *self._cells, *self._cells]
        self._expressions = Expressions(maker, holes, leaves)
        self._operations = [] if is_bare else [self._operation() for _ in range(maker.between(2, 3))]

    def kernel(self, statements: list[str], labels: int = 0, most_calls: int | None = None) -> Kernel | None:
        """The statements become a routine. The kernel calls it, and then prints the cells."""
        maker, cells = self._maker, self._outer_cells
        # The caller prints the other cells, so that their stores may look unused here.
        own = [cell for cell in self._cells if maker.chance(80 if _root(cell) in (*_LOCAL, "whole") else 25)]
        shown = [*_VARIABLES, *own, *(["i"] if "i :=" in "".join(statements) else [])]
        body = ";\n".join([*statements, f"writeln({_spaced(shown)})"])
        if not cells:
            code = "".join(self._helpers) + SEPARATOR + body
            return maker.kernel(code, self._holes, most_calls)
        references = "".join(f"; var {name}: T" for name in self._references) + self._whole_parameter
        declarations = f"var r, s: T; i, j: {self.counter_type}; flag: boolean;"
        declarations += "".join(f" {name}: {_WHOLE_TYPES[name]};" for name in _LOCAL if name in body)
        declarations += (
            f"\nlabel {', '.join(f'l{number + 1}' for number in range(labels))};" if labels else ""
        )
        routine = f"procedure work(x, y: T; k, h: int32{references});\n{declarations}\nbegin\n{body}\nend;"
        index = "int32(ord(x > y))" if self._is_float else "int32(x and 1)"
        indices = [f"({index} + LO)", "(ord(y > 1) + LO)" if maker.chance(80) else "ord(y > 1) * 4"]

        def outside(cell: str) -> str:
            return cell.replace("[k", f"[{indices[0]}").replace("[h", f"[{indices[1]}")

        whole = self._wholes[:1] if self._whole_parameter else []
        arguments = ", ".join(["x", "y", *indices, *map(outside, self._references.values()), *whole])
        after = [outside(cell) for cell in cells if _root(cell) not in _LOCAL and "[h" not in cell]
        call = f"work({arguments});\nwriteln({_spaced(after)})"
        nested = _NESTED if any("grid" in cell for cell in cells) else ""
        return maker.kernel(
            nested + "".join(self._helpers) + routine + SEPARATOR + call, self._holes, most_calls
        )

    def structured(self, count: int, depth: int) -> list[str]:
        return [
            self._compound(depth) if depth and self._maker.chance(45) else self.simple() for _ in range(count)
        ]

    def simple(self) -> str:
        maker = self._maker
        match maker.choices.below(12 if self._cells else 6):
            case 0 | 1:
                return f"writeln({self._value()})"
            case 2 | 3:
                return f"{maker.pick(_VARIABLES)} := {self._value()}"
            case 4:
                return f"{maker.pick(_VARIABLES)} := {self._expressions.constant()}"
            case 5:
                return self._flag()
            case 6 if maker.chance(60):
                # A run of like stores, which an optimizer may merge.
                value = maker.pick(("{0|C1|C2|N1}", "{N1|N2|N3|C1}", "{x|y}"))
                value = "{0.0|C1|C2}" if self._is_float else value
                return ";\n".join(f"{maker.pick(self._cells)} := {value}" for _ in range(maker.between(2, 4)))
            case 6 | 7 | 8:
                return f"{maker.pick(self._cells)} := {self._value() if maker.chance(80) else 'C1'}"
            case 9:
                return f"{maker.pick(_VARIABLES)} := {maker.pick(self._cells)}"
            case 10 if self._wholes:
                return " := ".join(maker.choices.sample(self._wholes, 2))
        cell = maker.pick(self._cells)
        return f"{cell} := {cell} {'+' if self._is_float else '{+|+%|-%|xor}'} {{1|{self._value()}}}"

    def access(self) -> str:
        maker = self._maker
        cell = maker.pick(self._cells)
        match maker.choices.below(12):
            case 0 | 1 | 2:
                return f"{cell} := {maker.between(0, 99) if maker.chance(75) else 'C1'}"
            case 3 | 4:
                return f"{cell} := {maker.pick(('x', 'y', 'r', maker.pick(self._cells)))}"
            case 5 | 6:
                return f"{{r|s}} := {cell}" if maker.chance(70) else f"writeln({cell})"
            case 7 | 8 if self._wholes:
                return " := ".join(maker.choices.sample(self._wholes, 2))
            case 9:
                return f"s := {self._call()}"
            case 10:
                return f"if x CMP y then {{exit|{self.access()}}}"
        return f"{cell} := {{{cell} {'+' if self._is_float else '+%'} 1|{maker.between(0, 99)}}}"

    def access_or_invariant(self) -> str:
        if self._maker.chance(80):
            return self.access()
        return "{writeln(@)|r := @}".replace("@", self._expressions.value(1))

    def condition(self) -> str:
        return (
            "{flag|not flag}" if self._maker.chance(15) else self._holes.fill(self._expressions.condition())
        )

    def _flag(self) -> str:
        """Assigns `flag`, and often tests it one statement later."""
        maker = self._maker
        sets = f"flag := {self.condition() if maker.chance(70) else '{true|false}'}"
        if maker.chance(45):
            return sets
        return f"{sets};\n{self.simple()};\nif flag then writeln({self._value()}){{| else writeln(0)}}"

    def _compound(self, depth: int) -> str:
        maker = self._maker

        def inner() -> str:
            return "begin\n" + ";\n".join(self.structured(maker.pick((1, 1, 2)), depth - 1)) + "\nend"

        kind = maker.choices.below(10)
        if kind < 3 and not self._in_loop and not self._is_float:
            self._in_loop = True
            body = ";\n".join(self.structured(maker.between(1, 3), 1))
            self._in_loop = False
            forms = (
                f"for i := 1 to {{2|3|(y and 3)}} do begin\n{body}\nend",
                f"while j < {{2|(x and 3)}} do begin\nj := j + 1;\n{body}\nend",
                f"repeat\nj := j + 1;\n{body}\nuntil j >= {{2|(y and 3)}}",
            )
            return maker.pick(forms)
        if kind == 3 and maker.allows("case") and not self._is_float:
            labels = maker.choices.sample(("0", "1", "2..3", "5, 7", "MAX", "8..100"), maker.between(2, 3))
            arms = ";\n".join(f"{label}: {inner()}" for label in labels)
            return (
                f"case {self._expressions.value(maker.choices.below(2))} of\n{arms}\n{{|else {inner()}}} end"
            )
        if kind == 4:
            return f"if {self.condition()} then {'{break|continue}' if self._in_loop else 'exit'}"
        return f"if {self.condition()} then {inner()}" + (f"\nelse {inner()}" if maker.chance(55) else "")

    def _value(self) -> str:
        maker = self._maker
        return (
            maker.pick(self._operations)
            if maker.chance(55)
            else self._expressions.value(maker.choices.below(2))
        )

    def _operation(self) -> str:
        """An operation that the kernel will use several times. Most can trap, and some are calls."""
        maker, leaf = self._maker, self._expressions.value
        if maker.chance(35 if self._cells else 12):
            return self._call()
        if self._is_float or maker.chance(30):
            return leaf(1)
        forms = ["(@ {+|-|*} #)", "(@ {+|-} {1|C1})", "T(@ as Narrow)"]
        forms += ["(@ {div|mod} #)"] * 2 * maker.allows("division") + ["t2[@]"] * maker.allows("arrays")
        return self._holes.fill(maker.pick(forms)).replace("@", leaf(0)).replace("#", leaf(0))

    def _call(self) -> str:
        """Calls a new function, which may read, write, print or trap, itself or through its parameters."""
        maker = self._maker
        name = f"helper{len(self._helpers)}"
        direct = [cell for cell in self._outer_cells if _root(cell) not in _LOCAL]
        places = [cell.replace("[k", "[LO").replace("[h", "[LO") for cell in direct]
        parameters, arguments = ["v: T"], [self._expressions.value(0)]
        passable = [cell for cell in self._cells if cell not in ("port", "shared")] + ["r"]
        root = _root(self._outer_cells[0]) if self._outer_cells else ""
        if root in _WHOLE and maker.chance(40):
            mode = "{|var }" if maker.allows("var_parameters") else ""
            parameters.append(f"{mode}w: {_WHOLE_TYPES[root]}")
            arguments.append(maker.pick(_WHOLE[root]))
            places += ["w[{LO|LO + 1}]" if _WHOLE_TYPES[root] == "Table" else "w.{a|b}"] * 3
        elif maker.allows("var_parameters") and maker.chance(40):
            parameters.append("var w: T")
            arguments.append(maker.pick(passable))
            places += ["w"] * 3
        places = places or ["v"]
        effects = [
            "",
            "",
            f"{maker.pick(places)} := v",
            f"if v CMP C1 then {maker.pick(places)} := v",
            "writeln(v)",
        ]
        if self._helpers and "w: " not in self._helpers[-1]:
            effects.append(f"v := helper{len(self._helpers) - 1}(v)")
        result = f"{maker.pick(places)} {'{+|*}' if self._is_float else '{+%|+%|xor|+|*}'} v"
        steps = maker.choices.sample([maker.pick(effects), f"result := {result}"], 2)
        self._helpers.append(
            f"function {name}({'; '.join(parameters)}): T;\nbegin\n{steps[0]};\n{steps[1]}\nend;\n"
        )
        return f"{name}({', '.join(arguments)})"


def _spaced(values: list[str]) -> str:
    return ", ' ', ".join(values)
