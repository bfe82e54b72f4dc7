"""Prints integer instructions at any width, with the flags that the runs allow.

The facts about an expression come from the times when the Mica program evaluates it. So an expression that is
computed ahead of its condition keeps its flags, and may be poison exactly when its value is not used.
"""

import math
import re
from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from fuzz.edit.build import scalar_type
from fuzz.emit.llvm.flags import FLAGS, bits_needed, constant, is_not_negative, unsigned
from fuzz.emit.llvm.function import Block, Function
from fuzz.emit.llvm.plan import Plan
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.types import width
from mica.reference.arithmetic import WRAPPING
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Expression, Literal, Operator
from mica.tree.operators import CHECKED, DIVISIONS, SHIFTS

Rows: TypeAlias = Collection[tuple[Any, ...]] | None
"""The operands that an instruction has in the runs. None if they are not known."""

OPCODES = {"+": "add", "-": "sub", "*": "mul", "+%": "add", "-%": "sub", "*%": "mul", "=": "eq", "<>": "ne"}
OPCODES |= {"and": "and", "or": "or", "xor": "xor", "shl": "shl"}
BY_SIGN = {"div": ("udiv", "sdiv"), "mod": ("urem", "srem"), "shr": ("lshr", "ashr")}
BY_SIGN |= {"<": ("ult", "slt"), "<=": ("ule", "sle"), ">": ("ugt", "sgt"), ">=": ("uge", "sge")}
_EXTREMES = {"lt": "min", "le": "min", "gt": "max", "ge": "max"}
_TYPE = re.compile(r"^(?:<.*?>|\S+)")
_WIDE = (65, 72, 96, 128)
_STOP_VECTORIZERS = frozenset(
    {
        Spelling.FALSE_FLAGS,
        Spelling.EXTRA_USES,
        Spelling.ASSUME,
        Spelling.ODD_WIDTHS,
        Spelling.WIDE_INTEGERS,
        Spelling.INTRINSICS,
    }
)


class Value(NamedTuple):
    """A Mica value in some number of bits. Each user resizes it to the width that it needs."""

    text: str
    bits: int
    is_signed: bool = False
    node: Expression | None = None
    """An expression that has this value, if there is one."""


class IntegerPrinter:
    def __init__(self, plan: Plan, *, is_plain: bool) -> None:
        self.plan, self.function = plan, Function()
        self.is_plain = is_plain
        """Whether spellings are off, so that no flag can make poison."""
        self.is_speculating = False
        """Whether the code may run when Mica's would not. It may then make poison, and must not act on it."""
        self._pairs: dict[tuple[Block, str, str], str] = {}
        self._comparisons: dict[str, tuple[str, str, str, int]] = {}

    @contextmanager
    def mode(self, *, plain: bool = False, speculating: bool = False) -> Iterator[None]:
        before = self.is_plain, self.is_speculating
        self.is_plain, self.is_speculating = self.is_plain or plain, self.is_speculating or speculating
        yield
        self.is_plain, self.is_speculating = before

    def picks(self, spelling: Spelling, node: Expression | None, *key: object) -> bool:
        if self.is_plain or spelling not in self.plan.choices:
            return False
        site = node if spelling in _STOP_VECTORIZERS else None
        return self.plan.choices.picks(spelling, _key(node), *key, site=site)

    def style(self, spelling: Spelling, count: int, node: Expression) -> int:
        return self.plan.choices.style(spelling, count, _key(node))

    def seen(self, node: Expression | None) -> Set[Any] | None:
        return None if self.is_plain or node is None else self.plan.facts.values(node)

    def intrinsic(self, result: str, name: str, *arguments: str) -> str:
        """Calls `llvm.name`. Each argument begins with its type."""
        types = ", ".join(_TYPE.findall(each)[0] for each in arguments)
        self.plan.intrinsics[name] = f"declare {result} @llvm.{name}({types})"
        call = f"call {result} @llvm.{name}({', '.join(arguments)})"
        if result == "void":
            self.function.add(call)
            return ""
        return self.function.define(call, name.partition(".")[0])

    def select(self, condition: str, type: str, yes: str, no: str) -> str:
        predicate, left, right, bits = self._comparisons.get(condition, ("", "", "", 0))
        if predicate and type == f"i{bits}" and {yes, no} == {left, right}:
            extreme = _EXTREMES[predicate[1:]]
            name = predicate[0] + (extreme if yes == left else {"min": "max", "max": "min"}[extreme])
            return self.intrinsic(type, f"{name}.{type}", f"{type} {left}", f"{type} {right}")
        return self.function.define(f"select i1 {condition}, {type} {yes}, {type} {no}")

    def flagged(
        self, opcode: str, rest: str, result: str, bits: int, rows: Rows, node: Expression | None
    ) -> str:
        """Adds an instruction, whose text after the flags is `rest`. Its operands have this many bits."""
        true: list[str] = []
        false: list[str] = []
        for flag in FLAGS.get(opcode, ()):
            if rows is not None and self.picks(flag.spelling, node, flag.word):
                (true if all(flag.holds(left, right, bits) for left, right in rows) else false).append(
                    flag.word
                )
        define = self.function.define
        if not false or not self.picks(Spelling.FALSE_FLAGS, node):
            return self._with_extra_use(define(" ".join([opcode, *true, rest])), result, node)
        # A pass that merges the two instructions must drop the false flags.
        poison, right = (define(" ".join([opcode, *flags, rest])) for flags in (true + false, true))
        return self.select(define("load i1, ptr @Never, align 1", "never"), result, poison, right)

    def _with_extra_use(self, value: str, type: str, node: Expression | None) -> str:
        """Many rules take another path if an instruction has a second use. Nothing reads the store."""
        if self.picks(Spelling.EXTRA_USES, node):
            self.function.add(f"store {type} {value}, ptr @Used, align 1")
        return value

    def resized(self, value: Value, bits: int) -> str:
        if isinstance(value.node, Literal):
            return constant(int(value.node.value), bits)
        if value.bits == bits:
            return value.text
        return self.cast(
            value, f"i{bits}", bits, ("zext", "sext") if bits > value.bits else ("trunc", "trunc")
        )

    def cast(self, value: Value, type: str, bits: int, opcodes: tuple[str, str]) -> str:
        """The opcodes are those for an unsigned and for a signed operand."""
        rest, seen = f"i{value.bits} {value.text} to {type}", self.seen(value.node)
        return self.flagged_cast(opcodes, rest, type, value.is_signed, (value.bits, bits), seen, value.node)

    def flagged_cast(
        self,
        opcodes: tuple[str, str],
        rest: str,
        type: str,
        is_signed: bool,
        widths: tuple[int, int],
        seen: Set[int] | None,
        node: Expression | None,
    ) -> str:
        """The widths are those before and after the cast, and `seen` has the values that it is given."""
        old, new = widths
        rows = None if seen is None else [(extreme(seen), new) for extreme in (min, max) if seen]
        if rows and opcodes[0] != opcodes[1] and all(is_not_negative(*row, old) for row in rows):
            is_signed ^= self.picks(Spelling.OTHER_SIGN, node)
            is_signed &= not self.picks(Spelling.NNEG, node, "nneg")
        return self.flagged(opcodes[is_signed], rest, type, old, rows, node)

    def binary(self, node: nodes.Binary, left: Value, right: Value) -> Value:
        """An operation on two integers, or a comparison or `xor` of two booleans."""
        operator, type = node.operator, scalar_type(node.left)
        rows = None if self.is_plain else self.plan.facts.operands(node)
        bits, is_signed = self._operation_width(node, rows), type.signed
        if rows and operator in BY_SIGN and self.picks(Spelling.OTHER_SIGN, node):
            is_signed ^= all(0 <= number < 1 << bits - 1 for row in rows for number in row)
        opcode = OPCODES.get(operator) or BY_SIGN[operator][is_signed]
        first, second = self.resized(left, bits), self.resized(right, bits)
        if operator in COMPARISONS:
            text = self.flagged("icmp", f"{opcode} i{bits} {first}, {second}", "i1", bits, rows, node)
            if operator in BY_SIGN and self.picks(Spelling.INTRINSICS, node):
                self._comparisons[text] = opcode, first, second, bits
            return Value(text, 1, node=node)
        text = self._arithmetic(node, opcode, first, second, bits, rows)
        if bits > type.bits and operator in WRAPPING:
            text, bits = self.resized(Value(text, bits), type.bits), type.bits
        return Value(text, bits, type.signed, node)

    def _operation_width(self, node: nodes.Binary, rows: Rows) -> int:
        type = scalar_type(node.left)
        # A wide division would call a library.
        if type.is_integer and node.operator not in DIVISIONS and self.picks(Spelling.WIDE_INTEGERS, node):
            return _WIDE[self.plan.choices.style(Spelling.WIDE_INTEGERS, len(_WIDE))]
        results = {0} if node.operator in COMPARISONS else self.seen(node)
        if rows and results and self.picks(Spelling.ODD_WIDTHS, node):
            numbers = {*results, *(number for row in rows for number in row)}
            if node.operator is Operator.MOD and type.signed:
                numbers |= {-left for left, _ in rows}
            counts = [count + 1 for _, count in rows if node.operator in SHIFTS]
            if (needed := max([bits_needed(numbers, type.signed), *counts])) <= type.bits:
                return self.plan.odd_width(needed, type)
        if _may_overflow_remainder(node) and (rows is None or (type.low, -1) in rows):
            return 32
        return width(type)

    def _arithmetic(
        self, node: nodes.Binary, opcode: str, left: str, right: str, bits: int, rows: Rows
    ) -> str:
        type, operands = f"i{bits}", f"i{bits} {left}, {right}"
        if pair := self._pairs.get((self.function.current, opcode, operands)):
            return self.function.define(f"extractvalue {pair}, 0", opcode)
        if (
            opcode in ("add", "sub", "mul")
            and bits == node.type.bits
            and self.picks(Spelling.INTRINSICS, node)
        ):
            style = self.style(Spelling.INTRINSICS, 8, node)
            sign, flag = "us"[style % 2], FLAGS[opcode][style % 2]
            if style < 2:
                pair = self.with_overflow(sign + opcode, type, left, right)
                return self.function.define(f"extractvalue {pair}, 0", opcode)
            if style < 4 and opcode != "mul" and rows and all(flag.holds(a, b, bits) for a, b in rows):
                return self.intrinsic(type, f"{sign}{opcode}.sat.{type}", f"{type} {left}", f"{type} {right}")
        if rows is None and node.operator in CHECKED:
            return self.checked(opcode, operands, node.type.signed, node)
        return self.flagged(self.disjoint(opcode, rows, node), operands, type, bits, rows, node)

    def disjoint(self, opcode: str, rows: Rows, node: Expression) -> str:
        """Gives `or` for an `add` or an `xor` whose operands share no bit, if that spelling is picked."""
        if opcode in ("add", "xor") and rows and self.picks(Spelling.DISJOINT, node, "disjoint"):
            return opcode if any(first & second for first, second in rows) else "or"
        return opcode

    def on_floats(
        self,
        word: str,
        is_comparison: bool,
        operands: str,
        numbers: Collection[float] | None,
        node: Expression,
    ) -> str:
        """`word` is an opcode or a predicate. The numbers are all its operands and results, if known."""
        flags = []
        if numbers is not None and self.picks(Spelling.FINITE, node):
            flags += ["nnan"] * (not any(map(math.isnan, numbers)))
            flags += ["ninf"] * (not any(map(math.isinf, numbers)))
        words = ["fcmp", *flags, word] if is_comparison else [word, *flags]
        return self.function.define(" ".join([*words, operands]))

    def checked(self, opcode: str, operands: str, is_signed: bool, node: Expression) -> str:
        """Adds an instruction of which it is known only that it does not overflow its Mica type."""
        flag = FLAGS[opcode][is_signed]
        word = f" {flag.word}" * self.picks(flag.spelling, node, flag.word)
        return self.function.define(f"{opcode}{word} {operands}")

    def with_overflow(self, name: str, type: str, left: str, right: str) -> str:
        """Returns the pair of the wrapped result and the overflow bit, after its type."""
        pair = f"{{ {type}, i1 }}"
        call = self.intrinsic(pair, f"{name}.with.overflow.{type}", f"{type} {left}", f"{type} {right}")
        return f"{pair} {call}"

    def reuse(self, pair: str, opcode: str, operands: str) -> None:
        """Lets this operation take its result from the pair, if it follows in the current block."""
        self._pairs[self.function.current, opcode, operands] = pair

    def assume(self, value: Value, node: nodes.Binary) -> None:
        """States one thing that is true of the operation's left operand."""
        if self.is_speculating or not self.picks(Spelling.ASSUME, node) or not (seen := self.seen(node.left)):
            return
        text, bits, sign = value.text, value.bits, "us"[value.is_signed]
        claims = [(f"{sign}ge", min(seen)), (f"{sign}le", max(seen)), ("ne", 0 if 0 not in seen else None)]
        predicate, bound = [*claims, ("eq", 0)][self.style(Spelling.ASSUME, 4, node)]
        if predicate == "eq":
            mask = unsigned(-1, bits)
            for number in seen:
                mask &= ~number
            text = self.function.define(f"and i{bits} {text}, {constant(mask, bits)}")
        if bound is not None:
            claim = self.function.define(f"icmp {predicate} i{bits} {text}, {constant(bound, bits)}")
            self.intrinsic("void", "assume", f"i1 {claim}")


def _may_overflow_remainder(node: nodes.Binary) -> bool:
    """Flattening leaves `MIN mod -1` in types below 32 bits, and for `srem` that is undefined."""
    is_harmless = isinstance(node.right, Literal) and node.right.value != -1
    return node.operator is Operator.MOD and node.type.signed and node.type.bits < 32 and not is_harmless


def _key(node: Expression | None) -> str:
    """What picks a site. It has nothing that shrinking the rest of the program would change."""
    match node:
        case None:
            return ""
        case nodes.Binary():
            return f"{node.operator} {node.left.type} {type(node.left).__name__} {type(node.right).__name__}"
        case nodes.Intrinsic():
            return f"{node.operation} {node.type}"
        case nodes.Index() | nodes.Member():
            return _key(node.base)
        case nodes.Name():
            return node.variable.name
    return f"{type(node).__name__} {node.type}"
