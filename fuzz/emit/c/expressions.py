"""Prints expressions, with no more casts than C needs."""

from dataclasses import replace
from typing import assert_never

from fuzz.edit.build import opposite, scalar_type
from fuzz.emit.c import library
from fuzz.emit.c.arithmetic import FLOAT32, INT128, SIGNS, UINT128, Value, conditional, infix
from fuzz.emit.c.intrinsics import IntrinsicPrinter
from fuzz.emit.c.places import address
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.code import Binding, Code
from fuzz.emit.facts import is_single
from mica.reference.arithmetic import WRAPPING
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Expression, Function, Literal, Place
from mica.tree.operators import BITWISE
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT64, Scalar

_ON_BOOLEANS = {"&": "&&", "|": "||", "^": "!="}


def _logical(node: nodes.Binary, left: Code, right: Code) -> Code:
    """An operation on two booleans."""
    sign = SIGNS.get(node.operator, node.operator.value)
    sign = _ON_BOOLEANS.get(sign, sign)
    if sign not in ("&&", "||"):
        first = f"({left.text})" if left.text.startswith("!") else left.at(Binding.PREFIX)
        return Code(f"{first} {sign} {right.at(Binding.PREFIX)}", Binding.COMPARISON)
    chained = isinstance(node.left, nodes.Binary) and node.left.operator is node.operator
    first = left.text if chained else left.at(Binding.COMPARISON)
    return Code(f"{first} {sign} {right.at(Binding.COMPARISON)}", Binding.LOOSE)


class ExpressionPrinter(IntrinsicPrinter):
    def code(self, node: Expression) -> Code:
        return self.value(node).code if isinstance(node.type, Scalar) else self._whole(node)

    def typed(self, node: Expression) -> Code:
        """The value in the type to which C promotes the node's, as `switch` and `printf` need it."""
        value, type = self.value(node), self.arithmetic.promoted(scalar_type(node))
        return (value if value.type is type else self.arithmetic.cast(value, type)).code

    def converted(self, node: Expression) -> Code:
        """Prints the node for a place where C converts it to its type anyway, such as an argument."""
        return self.assignable(node).code if isinstance(node.type, Scalar) else self._whole(node)

    def long_long(self, node: Expression) -> str:
        """Prints a 64-bit integer in the type that `printf` takes, which need not be `int64_t`."""
        value, type = self._modular(node), scalar_type(node)
        if value.is_literal and value.low != INT64.low and value.fits(type):
            return self.arithmetic.cast(value, type).code.text
        name = "long long" if type.signed else "unsigned long long"
        return f"({name}){value.code.at(Binding.PREFIX)}"

    def assignable(self, node: Expression) -> Value:
        if isinstance(node, nodes.Convert) and node.type is FLOAT64:
            return self.value(node.operand)
        value, type = self._modular(node), scalar_type(node)
        # Compilers warn of a constant that an implicit conversion changes.
        return self.arithmetic.cast(value, type) if _never_fits(value, type) else value

    def value(self, node: Expression) -> Value:
        value, type = self._narrowed(node), scalar_type(node)
        return value if not type.is_integer or value.fits(type) else self.arithmetic.cast(value, type)

    def never_wraps(self, node: nodes.Binary) -> bool:
        """Whether a wrapping operation is to be printed as one that cannot overflow."""
        if node.type is self.arithmetic.promoted(node.type) and not node.type.signed:
            return False
        return self.choices.picks(Spelling.SIGNED, node.operator, node.type) and self.plan.facts.is_exact(
            node
        )

    def _whole(self, node: Expression) -> Code:
        return self.place(node) if isinstance(node, Place) else self.vector(node)

    def _narrowed(self, node: Expression) -> Value:
        """Like `_modular`, but makes a narrowing cast at once, so that C goes on in the narrow type."""
        value, type = self._modular(node), scalar_type(node)
        narrows = isinstance(node, nodes.Convert) and value.type.bits > self.arithmetic.promoted(type).bits
        return self.arithmetic.cast(value, type) if narrows else value

    def _modular(self, node: Expression) -> Value:
        """Prints an integer that is right only modulo the size of its type. That may save a cast."""
        match node:
            case Literal():
                return self.arithmetic.literal(node.value, node.type)
            case nodes.Name() | nodes.Member() | nodes.Index():
                return self.load(node)
            case nodes.Call():
                return self.arithmetic.of(self._call(node), node.type)
            case nodes.Convert() if node.type is FLOAT64:
                return self.arithmetic.cast(self.value(node.operand), FLOAT64)
            case nodes.Convert():
                widens = node.type.bits > scalar_type(node.operand).bits
                return self.value(node.operand) if widens else self._modular(node.operand)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Binary() if node.left.type is BOOLEAN:
                return self.arithmetic.of(
                    _logical(node, self.code(node.left), self.code(node.right)), BOOLEAN
                )
            case nodes.Binary():
                return self._on_floats(node) if node.left.type is FLOAT64 else self._on_integers(node)
            case nodes.Intrinsic():
                return self.scalar_intrinsic(node)
            case _:
                assert_never(node)

    def _call(self, node: nodes.Call) -> Code:
        arguments = []
        for parameter, argument in zip(node.routine.parameters, node.arguments, strict=True):
            by_address = self.types.is_passed_by_address(parameter)
            arguments.append(address(self._whole(argument)) if by_address else self.converted(argument).text)
        return Code(f"{self.names[node.routine]}({', '.join(arguments)})")

    def _unary(self, node: nodes.Unary) -> Value:
        arithmetic, type = self.arithmetic, node.type
        if node.function is Function.NOT and type.is_integer:
            return arithmetic.complement(self._narrowed(node.operand), type)
        if node.function is Function.NOT and (opposite := _opposite(node.operand)):
            return self.value(opposite)
        operand = self.value(node.operand)
        match node.function:
            case Function.NOT:
                return arithmetic.of(Code(f"!{operand.code.at(Binding.PREFIX)}", Binding.PREFIX), type)
            case Function.NEGATE if type is FLOAT64:
                return Value(Code(f"-{operand.code.at(Binding.ATOM)}", Binding.PREFIX), operand.type)
            case Function.NEGATE:
                return arithmetic.negated(operand, type)
            case Function.ABS if type.is_integer:
                return self._absolute(node, operand)
            case Function.ABS:
                return self._library_call("fabs", operand, type)
            case Function.SQRT:
                return self._library_call("sqrt", operand, type)
            case Function.ROUND:
                return self._library_call("llrint", operand, type)
            case Function.ORD if operand.code.text.startswith("!"):
                # Compilers warn of `!a < b` and `!a & b`.
                return replace(operand, code=Code(f"({operand.code.text})"))
            case Function.ORD:
                return operand
        return arithmetic.cast(operand, type)

    def _absolute(self, node: nodes.Unary, operand: Value) -> Value:
        arithmetic, type = self.arithmetic, node.type
        if isinstance(node.operand, nodes.Name) and self.choices.picks(Spelling.CONDITIONAL, "abs", type):
            negative = arithmetic.negated(operand, type)
            test = infix(operand.code, "<", Code("0"))
            return Value(conditional(test, negative.code, operand.code), negative.type, 0, type.high)
        if operand.type.bits > 64 or not operand.type.signed:
            operand = arithmetic.cast(operand, type)
        name, result = ("abs", arithmetic.int) if type.bits <= arithmetic.int.bits else ("llabs", INT64)
        return replace(self._library_call(name, operand, result), low=0, high=type.high)

    def _library_call(self, name: str, argument: Value, result: Scalar) -> Value:
        return self.arithmetic.of(
            Code(f"{library.name(name, self.plan.dialect)}({argument.code.text})"), result
        )

    def _on_integers(self, node: nodes.Binary) -> Value:
        operator, type, arithmetic = node.operator, scalar_type(node.left), self.arithmetic
        wraps = operator in BITWISE or (operator in WRAPPING and not self.never_wraps(node))
        sign = SIGNS.get(operator, operator.value)
        left = self._narrowed(node.left) if wraps else self.value(node.left)
        right = self._narrowed(node.right) if wraps and sign != "<<" else self.value(node.right)
        if (
            type.bits == 64
            and left.type.bits < 128
            and self.choices.picks(Spelling.INT128, operator, type, site=node)
        ):
            left = arithmetic.cast(left, UINT128 if type is UINT64 else INT128)
        if operator in COMPARISONS:
            return arithmetic.compared(left, sign, right, type)
        return (arithmetic.wrapping if wraps else arithmetic.checked)(left, sign, right, type)

    def _on_floats(self, node: nodes.Binary) -> Value:
        """If the operands and the double result are values of `float`, rounding to `float` gives the same."""
        sign, operands = SIGNS.get(node.operator, node.operator.value), (node.left, node.right)
        if node.type is FLOAT64 and self._is_done_in_float(node):
            left, right = map(self._as_float, operands)
            type = FLOAT32
        else:
            left, right = map(self.value, operands)
            type = FLOAT64
            if isinstance(node.right, nodes.Convert) and left.type is FLOAT64:
                right = self.assignable(node.right)
            elif isinstance(node.left, nodes.Convert) and right.type is FLOAT64:
                left = self.assignable(node.left)
            elif node.type is FLOAT64 and FLOAT64 not in (left.type, right.type):
                left = self.arithmetic.cast(left, FLOAT64)
        code = infix(left.code, sign, right.code)
        if node.type is BOOLEAN:
            return self.arithmetic.of(code, BOOLEAN)
        return Value(code, type, operation=(left.code, sign, right.code))

    def _is_done_in_float(self, node: nodes.Binary) -> bool:
        literals = (each.value for each in (node.left, node.right) if isinstance(each, Literal))
        wanted = self.choices.picks(Spelling.FLOAT, node.operator) and all(map(is_single, literals))
        return wanted and self.plan.facts.is_exact(node)

    def _as_float(self, node: Expression) -> Value:
        value = self.assignable(node)
        if isinstance(node, Literal) and value.code.text[-1].isdigit():
            return Value(Code(f"{value.code.text}f", value.code.binding), FLOAT32)
        return value if value.type is FLOAT32 else self.arithmetic.cast(value, FLOAT32)


def _opposite(condition: Expression) -> Expression | None:
    """The condition's negation, if that needs no `!`. A comparison of floats needs one, because of NaN."""
    match condition:
        case Literal():
            return Literal(BOOLEAN, 1 - condition.value)
        case nodes.Binary() if condition.operator in COMPARISONS and condition.left.type is not FLOAT64:
            return opposite(condition)
    return None


def _never_fits(value: Value, type: Scalar) -> bool:
    return type.is_integer and (value.high < type.low or value.low > type.high)
