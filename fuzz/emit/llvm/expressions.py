"""Prints expressions, as values and as conditions to branch on."""

from typing import assert_never

from fuzz.edit.build import scalar_type
from fuzz.emit.llvm.flags import constant
from fuzz.emit.llvm.function import Block, Register
from fuzz.emit.llvm.integers import Value
from fuzz.emit.llvm.intrinsics import ON_FLOATS, IntrinsicPrinter
from fuzz.emit.llvm.plan import is_passed_by_address
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.types import literal, value_type, width
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Function, Literal, Name, Operation, Operator, Place
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import BOOLEAN, FLOAT64, VOID, lane_of


def _is_logical(node: Expression) -> bool:
    return isinstance(node, nodes.Binary) and node.type is BOOLEAN and node.operator in ("and", "or")


def _keeps_value(node: nodes.Convert) -> bool:
    source = scalar_type(node.operand)
    return source is node.type or (node.type.is_integer and node.type.holds(source))


def _is_poison_without_flags(node: Expression) -> bool:
    if isinstance(node, nodes.Binary):
        return node.operator in SHIFTS and not isinstance(node.right, Literal)
    return isinstance(node, nodes.Unary) and node.function in (Function.TRUNC, Function.ROUND)


class ExpressionPrinter(IntrinsicPrinter):
    def is_safe(self, node: Expression) -> bool:
        """Whether it can be computed at any time, with nothing worse than a value of poison."""
        for part in walk.expressions([node]):
            match part:
                case nodes.Call():
                    return False
                case Name() if self.plan.ordering(part.variable):
                    return False
                case nodes.Index() if not isinstance(part.index, Literal):
                    return False
                case nodes.Intrinsic(operation=Operation.LOAD) if not isinstance(part.arguments[1], Literal):
                    return False
                case nodes.Binary() if part.operator in DIVISIONS:
                    if not isinstance(part.right, Literal) or part.right.value == -1:
                        return False
        return True

    def value(self, node: Expression) -> Value:
        match node:
            case Literal():
                text = literal(node.value, node.type)
            case Name() | nodes.Index() | nodes.Member():
                return self.load(node)
            case nodes.Binary() if _is_logical(node):
                text = self._logical(node)
            case nodes.Binary() if node.left.type is FLOAT64:
                text = self._on_floats(node)
            case nodes.Binary():
                left = self.value(node.left)
                if isinstance(node.left, Name):
                    self.assume(left, node)
                return self.binary(node, left, self.value(node.right))
            case nodes.Convert() if _keeps_value(node):
                return self.value(node.operand)
            case nodes.Convert() if node.type is FLOAT64:
                source = scalar_type(node.operand)
                whole = Value(self.exact(node.operand), source.bits, source.signed, node.operand)
                text = self.cast(whole, "double", 64, ("uitofp", "sitofp"))
            case nodes.Convert():
                text = self.resized(self.value(node.operand), node.type.bits)
            case nodes.Unary(function=Function.ORD):
                return self.value(node.operand)
            case nodes.Unary():
                text = self._unary(node)
            case nodes.Call():
                text = self.call(node)
            case nodes.Intrinsic():
                text = self.lanes(node)
            case _:
                assert_never(node)
        return Value(text, width(node.type), lane_of(node.type).signed, node)

    def call(self, node: nodes.Call) -> str:
        arguments = [
            f"ptr {self.address(argument)}"
            if is_passed_by_address(parameter) and isinstance(argument, Place)
            else self.typed(argument)
            for parameter, argument in zip(node.routine.parameters, node.arguments, strict=True)
        ]
        call = f"call {value_type(node.type)} @{self.plan.names[node.routine]}({', '.join(arguments)})"
        if node.type is VOID:
            self.function.add(call)
            return ""
        return self.function.define(call + self.notes(node, width(node.type)))

    def _unary(self, node: nodes.Unary) -> str:
        operand, type = self.exact(node.operand), value_type(node.type)
        match node.function:
            case Function.NOT:
                return self.function.define(f"xor {type} {operand}, {constant(-1, width(node.type))}", "not")
            case Function.TRUNC:
                return self.function.define(f"fptosi double {operand} to i64")
            case Function.ROUND:
                return self.intrinsic(type, "llrint.i64.f64", f"double {operand}")
            case Function.SQRT:
                return self.intrinsic(type, "sqrt.f64", f"double {operand}")
            case Function.ABS if node.type is FLOAT64:
                return self.intrinsic(type, "fabs.f64", f"double {operand}")
            case Function.ABS:
                is_poison = constant(self.picks(Spelling.NSW, node), 1)
                return self.intrinsic(type, f"abs.{type}", f"{type} {operand}", f"i1 {is_poison}")
        assert node.function is Function.NEGATE
        if node.type is FLOAT64:
            return self.function.define(f"fneg double {operand}")
        seen = self.seen(node.operand)
        rows = None if seen is None else [(0, number) for number in seen if -number <= node.type.high]
        return self.flagged("sub", f"{type} 0, {operand}", type, node.type.bits, rows, node)

    def _on_floats(self, node: nodes.Binary) -> str:
        operands = f"double {self.exact(node.left)}, {self.exact(node.right)}"
        known = [
            self.seen(each) for each in (node, node.left, node.right) if self.picks(Spelling.FINITE, node)
        ]
        numbers = None if None in known else [number for each in known for number in each or ()]
        return self.on_floats(ON_FLOATS[node.operator], node.type is BOOLEAN, operands, numbers, node)

    def _needs_branch(self, node: nodes.Binary) -> bool:
        return not self.is_speculating and (
            self.picks(Spelling.BRANCHES, node) or not self.is_safe(node.right)
        )

    def _logical(self, node: nodes.Binary) -> str:
        function, left, is_and = self.function, self.exact(node.left), node.operator is Operator.AND
        if self._needs_branch(node):
            result, undecided, end = (
                Register(node.operator, "i1"),
                function.block("rhs"),
                function.block("end"),
            )
            function.assign(result, constant(not is_and, 1))
            function.branch(left, *((undecided, end) if is_and else (end, undecided)))
            function.enter(undecided)
            function.assign(result, self.exact(node.right))
            function.enter(end)
            return function.read(result)
        # Unlike `select`, `and` and `or` pass on poison from the right operand when the left decides.
        is_bitwise = self.picks(Spelling.BITWISE_LOGIC, node)
        freezes = is_bitwise and (
            self.style(Spelling.BITWISE_LOGIC, 4, node) == 0
            or any(map(_is_poison_without_flags, walk.expressions([node.right])))
        )
        with self.mode(speculating=True, plain=is_bitwise and not freezes):
            right = self.exact(node.right)
        if not is_bitwise:
            return self.select(left, "i1", *((right, "false") if is_and else ("true", right)))
        right = function.define(f"freeze i1 {right}") if freezes else right
        return function.define(f"{node.operator} i1 {left}, {right}")

    def branch(self, node: Expression, yes: Block, no: Block) -> None:
        match node:
            case Literal():
                self.function.jump(yes if node.value else no)
            case nodes.Unary(function=Function.NOT):
                self.branch(node.operand, no, yes)
            case nodes.Binary() if _is_logical(node) and self._needs_branch(node):
                undecided = self.function.block("rhs")
                self.branch(
                    node.left, *((undecided, no) if node.operator is Operator.AND else (yes, undecided))
                )
                self.function.enter(undecided)
                self.branch(node.right, yes, no)
            case _:
                self.function.branch(self.exact(node), yes, no)
