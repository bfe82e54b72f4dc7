"""Kernels that are one loop, or a nest of two, with any start, step, test, limit, entry and back edges.

Unlike a `CountedLoop`, such a loop need not end. The dry run drops the inputs on which it does not.
"""

from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.kernels.holes import Holes
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.text import SEPARATOR
from mica.reference.arithmetic import wrap
from mica.tree.nodes import Operator
from mica.tree.operators import COMPARISONS
from mica.tree.types import INT64

_ENDING_TESTS = {True: ("<", "<", "<=", "<>"), False: (">", ">", ">=", "<>")}
"""The tests under which a loop usually goes on, for a counter that rises and for one that falls."""


@production("free_loop", Symbol.KERNEL, 14)
def free_loop(maker: Maker) -> Kernel | None:
    holes = maker.holes()
    loops = _Loops(maker, holes)
    statements = [f"{name} := {{x|N1|0|T(-N2)|T(-1)}}" for name in "rs" if maker.chance(25)]
    statements += loops.loop("i", nested=False)
    statements.append(maker.pick(("writeln(i)", "writeln(i, ' ', r)", "writeln(r)", loops.use("i"))))
    return maker.kernel(";\n".join(statements), holes)


@production("loop_in_callee", Symbol.KERNEL, 3)
def loop_in_callee(maker: Maker) -> Kernel | None:
    """A function that prints nothing. Its call may be dropped or moved only if its loop is known to end."""
    holes = maker.holes()
    loops = _Loops(maker, holes, prints=False)
    body = _block([*loops.loop("i", nested=False), "result := {r|r|i|r +% s}"])
    labels = f"label {', '.join(loops.labels)};\n" if loops.labels else ""
    function = f"function f(x, y, z: T): T;\nvar i, j, r, s: T;\n{labels}{body};"
    uses = (
        "f(x, y, z); writeln(x)",
        "r := f(x, y, z); if y CMP C1 then writeln(r)",
        "if x CMP y then writeln(f(x, y, z)); writeln(f(x, y, z))",
        "for i := 1 to 3 do begin writeln(i); {|if i CMP y then }writeln(f(x, y, z)) end",
    )
    return maker.kernel(function + SEPARATOR + maker.pick(uses), holes)


class _Loops:
    def __init__(self, maker: Maker, holes: Holes, *, prints: bool = True) -> None:
        self._maker, self._type, self._prints = maker, holes.type, prints
        type = holes.type
        # Start, limit and the array's bounds lie close together: mostly near 0, or else where the type wraps.
        ends = (type.high - 6, type.high - 6, type.low, type.high // 2 - 3)
        self._origin = maker.pick(ends) if maker.chance(30) else maker.pick((0, 0, 0, 1, -3 * type.signed))
        low = min(self._origin, INT64.high - 8) + maker.pick((0, 0, 0, 1))
        holes.values |= {"LO": low, "HI": low + maker.between(2, 7)}
        self.labels: list[str] = []

    def loop(self, counter: str, nested: bool) -> list[str]:
        maker = self._maker
        rises = maker.chance(60)
        # At times the counter starts beyond its limit, and can reach it only by wrapping.
        starts_low = rises != maker.chance(12)
        start = self._bound("x", low=starts_low, nested=nested)
        limit = self._bound("y", low=not starts_low, nested=nested)
        form = maker.pick(("while", "while", "while", "repeat", "repeat", "break", "break", "for", "goto"))
        body = [self.use(counter) for _ in range(maker.pick((1, 1, 2)))]
        for _ in range(maker.pick((1, 1, 1, 2)) if not nested and maker.chance(18) else 0):
            body[maker.between(0, len(body)) : 0] = self.loop("j", nested=True)
        if maker.chance(15):
            self._insert(
                body, f"if {self._condition(counter)} then {'exit' if form == 'goto' else '{break|exit}'}"
            )
        if form == "for":
            if maker.chance(15):
                self._insert(body, self._step(counter, rises))
            return [f"for {counter} := {start} {'to' if rises else 'downto'} {limit} do {_block(body)}"]
        before = [f"{counter} := {start}"]
        step = self._step(counter, rises)
        if maker.chance(12):
            step = f"if {self._condition(counter)} then {step} else {self._step(counter, rises)}"
        elif self._prints and maker.chance(15):
            # The next value is computed early, so that it lives beside the old one.
            self._insert(body, f"s := {step.partition(':= ')[2]}; writeln({{s|s, ' ', {counter}}})")
        body.insert(len(body) if maker.chance(65) else maker.choices.below(len(body)), step)
        top = self._label() if form == "goto" and maker.allows("goto") else None
        if maker.chance(25):
            again = f"goto {top}" if top else "continue"
            other = self._step(counter, rises if maker.chance(75) else not rises)
            self._insert(body, f"if {self._condition(counter)} then begin {other}; {again} end")
        if maker.allows("goto") and maker.chance(14):
            self._insert(body, f"{(inside := self._label())}:")
            before.insert(maker.between(0, 1), f"if {self._condition('x')} then goto {inside}")
        if maker.chance(15):
            before.append(f"if not ({self._test(counter, limit, rises)}) then exit")
        if top:
            return [*before, f"{top}:", *body, f"if {self._test(counter, limit, rises)} then goto {top}"]
        if form == "while":
            return [*before, f"while {self._test(counter, limit, rises)} do {_block(body)}"]
        stop = self._test(counter, limit, rises, negated=True)
        if form == "repeat":
            return [*before, f"repeat {_block(body)} until {stop}"]
        self._insert(body, f"if {stop} then break")
        return [*before, f"while true do {_block(body)}"]

    def use(self, counter: str) -> str:
        """A statement for the body. It depends on the counter's range, or is the same in every round."""
        maker = self._maker
        uses = ["writeln(@)", "r := r +? @", "writeln(@ {+|-|*} {1|N1})", "writeln(@ CMP {y|C1})"]
        uses += "r := r +% (x {+|*|-|*%} {y|C1})", "writeln(@ as Narrow)", "s := s +? N1; writeln(s)"
        uses += "writeln(Wide(@) * N1)", "r := s; s := @", "m := m +% @; writeln(m)"
        uses += [self._recurrence()] * 4
        if maker.allows("arrays"):
            uses += ["writeln(t[@])"] * 5
            uses += (
                "writeln(t[@ {+|-|+%|-%} {1|1|2}])",
                "t[@] := r; r := t[{LO|HI|x|@}] +% 1",
                "r := r +% t[{x|y}]",
            )
            uses += "s := s +? 1; writeln(t[s])", "writeln(t[HI - @])"
        if maker.allows("division"):
            uses += "r := r +% x {div|mod} y", "writeln(x {div|mod} @)", "writeln(@ {div|mod} {N1|P1})"
        if not self._prints:
            uses = ["r := r {+%|xor} @"] * 4 + [each for each in uses if "writeln" not in each]
        use = maker.pick(uses).replace("@", counter)
        return f"if {self._condition(counter)} then begin {use} end" if maker.chance(18) else use

    def _recurrence(self) -> str:
        """Variables that are computed from each other's values in the round before."""
        maker = self._maker
        steps = [
            "r := r {+|+?|-?|*?} {s|@|r|N1}",
            "s := {r|s +? r|@|0|s -? 1}",
            "r := {0|s|x}",
            "writeln({r|s})",
        ]
        steps += "if {r|s} CMP {0|y|HI} then exit", "m := r +? s; s := r; r := m"
        return "; ".join(maker.choices.sample(steps, maker.between(2, 3)))

    def _bound(self, variable: str, low: bool, nested: bool) -> str:
        maker = self._maker
        if nested and maker.chance(40):
            return maker.pick(("i", "i", "(i +? 1)"))
        match maker.choices.below(10):
            case 0 | 1 | 2:
                return variable
            case 3:
                return f"({variable} {{+|-|+%|-%}} 1)"
            case 4:
                return f"({variable} and 7)" if maker.chance(60) else "{MIN|MAX}"
            case 5 | 6:
                return "LO" if low else "HI"
        return self._near(maker.between(-1, 2) if low else maker.between(3, 8))

    def _near(self, offset: int) -> str:
        return str(wrap(self._origin + offset, self._type))

    def _step(self, counter: str, rises: bool) -> str:
        maker = self._maker
        if maker.chance(10):
            odd = ["@ *? 2", "@ +? @", "N1 -? @", "@ xor 1", "T(Narrow(@ +% 1))", "(@ +% 1) and 7", "@ +? z"]
            odd += ["@ shr 1"] * maker.allows("shifts") + ["(@ +% 1) mod N1"] * maker.allows("division")
            return f"{counter} := {maker.pick(odd).replace('@', counter)}"
        amount = maker.pick((1, 1, 1, 1, 1, 2, 2, 3, 4, self._type.high // 2, self._type.high))
        if maker.chance(20):
            # The same step, written as its opposite.
            rises, amount = not rises, wrap(-amount, self._type)
        return f"{counter} := {counter} {'+' if rises else '-'}{maker.pick(('', '%'))} {amount}"

    def _test(self, counter: str, limit: str, rises: bool, negated: bool = False) -> str:
        """The loop's condition for going on, or for stopping if `negated`."""
        maker = self._maker
        operator = Operator(maker.pick(_ENDING_TESTS[rises] if maker.chance(88) else COMPARISONS))
        operator = (negated and operator.negated) or operator
        if maker.chance(15):
            forms = ("(@ +? 1)", "(@ -? 1)", "(@ +? N1)", "T(Narrow(@))", "(@ *? 2)")
            counter = maker.pick(forms).replace("@", counter)
        elif maker.chance(5):
            conversion = maker.pick(("Opposite", "Wide"))
            counter, limit = f"{conversion}({counter})", f"{conversion}({limit})"
        test = (
            f"{limit} {operator.swapped} {counter}" if maker.chance(20) else f"{counter} {operator} {limit}"
        )
        return f"({test}) {{and|or}} ({self._condition('x')})" if maker.chance(8) else test

    def _condition(self, counter: str) -> str:
        maker = self._maker
        if maker.chance(15):
            return f"odd({maker.pick((counter, 'x'))})"
        other = maker.pick(("x", "y", "LO", "HI", self._near(maker.between(0, 6))))
        return f"{maker.pick((counter, counter, counter, 'y'))} {maker.pick(COMPARISONS)} {other}"

    def _insert(self, body: list[str], statement: str) -> None:
        body.insert(self._maker.between(0, len(body)), statement)

    def _label(self) -> str:
        self.labels.append(f"l{len(self.labels) + 1}")
        return self.labels[-1]


def _block(statements: list[str]) -> str:
    return "begin\n" + ";\n".join(statements) + "\nend"
