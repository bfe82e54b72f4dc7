"""Printing expressions. A node takes its line just after the token that the parser takes it from."""

import math

from mica.semantics.scopes import RESULT, Scope
from mica.syntax.printing.page import Page
from mica.syntax.printing.style import Style, StyledPage
from mica.tree import nodes
from mica.tree.intrinsics import CONSTRUCTORS
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operation, Operator, Storage
from mica.tree.operators import COMPARISON, PREFIX, PRODUCT
from mica.tree.types import BOOLEAN, Type

_INFIX = {operator: (operator.precedence, f" {operator} ") for operator in Operator}
_PREFIX = {Function.NEGATE: "-", Function.PLUS: "+", Function.NOT: "not "}


class ExpressionPrinter:
    def __init__(self, style: Style | None) -> None:
        self.style = style
        self.page = StyledPage(style) if style else Page()
        self.put = self.page.put
        self.scope = Scope()
        """What the parser will see at this point, so that no hidden name is used."""
        self.routine: nodes.Routine | None = None

    def varies(self) -> bool:
        return self.style is not None and self.style.varies()

    def type_name(self, type: Type) -> str | None:
        names = self.scope.names_of(type)
        if self.style and self.style.varies():
            return self.style.pick([*names] or [None])
        return next(names, None)

    def expression(self, node: Expression, loosest: int = COMPARISON) -> None:
        """Print a value where no operator looser than `loosest` may stand bare."""
        if self.style and self.style.varies() and not _is_chain(node):
            self.put("(")
            self.bare(node, COMPARISON)
            self.put(")")
        else:
            self.bare(node, loosest)

    def converted(self, node: Expression, line: int) -> None:
        """Print a value that a token on the given line may convert implicitly."""
        self.expression(node)
        _stamp_conversion(node, line)

    def bare(self, node: Expression, loosest: int = COMPARISON) -> None:
        """Print with no needless parentheses around the whole, as a place must be."""
        match node:
            case nodes.Name():
                self._name(node)
            case Literal():
                self._literal(node, loosest)
            case nodes.Binary():
                self._infix(node, node.operator, node.left, node.right, loosest)
            case nodes.Convert():
                self._convert(node, loosest)
            case nodes.Index():
                self._open_index(node)
                self.put("]")
            case nodes.Member():
                self.bare(node.base)
                self.put(".")
                node.line = self.page.line
                self.put(node.field.name)
            case nodes.Unary():
                self._unary(node)
            case nodes.Call():
                self._call(node)
            case nodes.Intrinsic():
                self._intrinsic(node, loosest)

    def _infix(
        self, node: Expression, operator: Operator, left: Expression, right: Expression, loosest: int
    ) -> None:
        precedence, spelling = _INFIX[operator]
        if precedence < loosest:
            self.put("(")
        self.expression(left, precedence)
        self.put(spelling)
        node.line = line = self.page.line
        self.expression(right, precedence + 1)
        _stamp_conversion(left, line)
        _stamp_conversion(right, line)
        if precedence < loosest:
            self.put(")")

    def _intrinsic(self, node: nodes.Intrinsic, loosest: int) -> None:
        operation, arguments = node.operation, node.arguments
        if operation.is_infix:
            self._infix(node, Operator(operation), arguments[0], arguments[1], loosest)
            return
        type_name = self.type_name(node.type) or node.type.name
        is_prefix = operation is Operation.NEGATE or operation is Operation.NOT
        name = "-" if operation is Operation.NEGATE else "not " if is_prefix else operation.value
        self.put(type_name if operation in CONSTRUCTORS else name)
        node.line = self.page.line
        if is_prefix:
            self.expression(arguments[0], PREFIX)
            return
        for at, argument in enumerate(arguments):
            self.put(", " if at else "(")
            self.converted(argument, node.line)
        rest = [type_name] if operation is Operation.REINTERPRET else node.numbers
        self.put("".join(f", {each}" for each in rest) + ")")

    def _name(self, node: nodes.Name) -> None:
        name = node.variable.name
        if self.routine and node.variable is self.routine.result:
            own_name = self.routine.name
            use_own = self.varies() and self.scope.visible[own_name.lower()] is self.routine
            name = own_name if use_own else RESULT
        self.put(name)
        node.line = self.page.line

    def _literal(self, node: Literal, loosest: int) -> None:
        value = node.value
        if node.constant:
            negated = math.copysign(1, value) != math.copysign(1, node.constant.value)
            text = node.constant.name
        elif node.type is BOOLEAN:
            negated, text = False, "true" if value else "false"
        elif node.type.is_integer:
            negated, text = value < 0, f"${abs(value):X}" if node.hexadecimal else str(abs(value))
        elif math.isfinite(value):
            negated, text = math.copysign(1, value) < 0, repr(abs(float(value)))
        else:
            # No numeral has this value.
            quotient = "0.0 / 0.0" if math.isnan(value) else "1.0 / 0.0" if value > 0 else "-1.0 / 0.0"
            negated, text = False, f"({quotient})" if loosest > PRODUCT else quotient
        self.put("-" if negated else text)
        node.line = self.page.line
        if negated:
            self.put(text)

    def _convert(self, node: nodes.Convert, loosest: int) -> None:
        if node.style is Conversion.IMPLICIT:
            self.bare(node.operand, loosest)
            return
        name = self.type_name(node.type) or node.type.name
        if node.style is Conversion.CAST:
            self.put(name)
            node.line = self.page.line
            self.put("(")
            self.expression(node.operand)
            self.put(")")
            return
        if loosest > PRODUCT:
            self.put("(")
        self.expression(node.operand, PRODUCT)
        self.put(" as ")
        node.line = self.page.line
        self.put(f"{name})" if loosest > PRODUCT else name)

    def _open_index(self, node: nodes.Index) -> None:
        """All but the closing bracket."""
        if isinstance(node.base, nodes.Index) and not self.varies():
            self._open_index(node.base)
            self.put(", ")
            node.line = node.base.line
        else:
            self.bare(node.base)
            self.put("[")
            node.line = self.page.line
        self.expression(node.index)

    def _unary(self, node: nodes.Unary) -> None:
        prefix = _PREFIX.get(node.function)
        self.put(prefix or node.function.value)
        node.line = self.page.line
        if prefix is None:
            self.put("(")
            self.converted(node.operand, node.line)
            self.put(")")
            return
        if len(prefix) == 1 and isinstance(node.operand, nodes.Unary) and node.operand.function in _PREFIX:
            self.put(" ")
        self.expression(node.operand, PREFIX)

    def _call(self, node: nodes.Call) -> None:
        routine = node.routine
        self.put(routine.name)
        node.line = self.page.line
        separator = "("
        for parameter, argument in zip(routine.parameters, node.arguments, strict=True):
            self.put(separator)
            separator = ", "
            if parameter.storage is Storage.VAR_PARAMETER:
                self.bare(argument)
            else:
                self.converted(argument, node.line)
        if node.arguments:
            self.put(")")
        # Inside a function, its bare name is its result.
        elif (routine is self.routine and routine.result) or self.varies():
            self.put("()")


def _stamp_conversion(node: Expression, line: int) -> None:
    if isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT:
        node.line = line


def _is_chain(node: Expression) -> bool:
    """Whether this is the third or a later link of a chain, where parentheses would pile up as nesting."""
    for _ in range(3):
        if isinstance(node, nodes.Binary):
            node = node.left
        elif isinstance(node, nodes.Convert):
            node = node.operand
        elif isinstance(node, nodes.Intrinsic) and node.operation.is_infix:
            node = node.arguments[0]
        else:
            return False
    return True
