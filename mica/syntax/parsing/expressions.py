"""Expressions, by precedence climbing: a flat chain is a loop, and only nesting recurses."""

import math

from mica.reference.evaluator import Trapped, evaluate_constant
from mica.semantics import intrinsic_rules, rules
from mica.semantics.scopes import Meaning, describe_meaning
from mica.syntax import lexer
from mica.syntax.parsing.cursor import Cursor
from mica.tree import nodes
from mica.tree.nodes import Conversion, Expression, Function, Literal, Number, Operation, Operator
from mica.tree.operators import COMPARISON, PRODUCT
from mica.tree.types import BOOLEAN, FLOAT64, UINT64, Field, Record, Type, Vector, describe

_INFIX: dict[str, tuple[int, Operator | None]] = {
    **{operator.value: (operator.precedence, operator) for operator in Operator},
    "as": (PRODUCT, None),
}
_PREFIX = {function.value: function for function in (Function.NEGATE, Function.PLUS, Function.NOT)}
_WITH_CONSTANTS = (Operation.SHUFFLE, Operation.LANE, Operation.LOAD, Operation.REINTERPRET)
_NUMBER_START = frozenset("0123456789$")
_MOST_DIGITS = len(str(UINT64.high))


class ExpressionParser(Cursor):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.routine: nodes.Routine | None = None
        self.fields: dict[Record, dict[str, Field]] = {}
        """By name in lower case, so that a wide record is not searched at each use."""
        self._depth = 0
        self._in_constant = False

    def expression(self, loosest: int = COMPARISON) -> Expression:
        left = self._operand()
        while (infix := _INFIX.get(self.words[self.position])) and infix[0] >= loosest:
            precedence, operator = infix
            position = self.position
            self.position = position + 1
            if operator is None:
                left = rules.convert(Conversion.AS, left, self.named_type(), self.blame(position))
            else:
                right = self._operand() if precedence == PRODUCT else self.expression(precedence + 1)
                left = intrinsic_rules.binary(operator, left, right, self.blame(position))
        return left

    def constant(self) -> tuple[Expression, Number]:
        start = self.position
        outer, self._in_constant = self._in_constant, True
        expression = self.expression()
        self._in_constant = outer
        if isinstance(expression.type, Vector):
            raise self.error(start, f"a constant must be a scalar, not {expression.type.name}")
        if isinstance(expression, Literal):
            return expression, expression.value
        try:
            return expression, evaluate_constant(expression)
        except Trapped as trap:
            position = self.lines.index(trap.node.line, start)
            raise self.error(position, f"this constant expression traps: {trap.kind}") from None

    def place(self) -> nodes.Place:
        """An expression that is about to be changed."""
        start = self.position
        expression = self.expression()
        self._refuse_parentheses(start, expression)
        self.blame(start)
        return rules.place(expression)

    def named_type(self) -> Type:
        meaning = self.known_name("a type")
        if not isinstance(meaning, nodes.TypeName):
            raise self.misused(self.position - 1, meaning, "a type")
        return meaning.type

    def variable(self, meaning: Meaning) -> nodes.Variable | None:
        """The variable that the name just taken stands for. A function's bare name is its result."""
        if isinstance(meaning, nodes.Variable):
            return meaning
        if meaning is self.routine and self.words[self.position] != "(":
            return meaning.result
        return None

    def selectors(self, base: Expression) -> Expression:
        """The indices and fields after a base."""
        while True:
            position = self.position
            word = self.words[position]
            if word == "[":
                self._open()
                while True:
                    start = self.position
                    subscript = self.expression()
                    self.blame(start)
                    base = rules.index(base, subscript, self.lines[position])
                    if not self.accept(","):
                        break
                self._close("]", "',' or ']'")
            elif word == ".":
                base = self._member(base, position)
            else:
                return base

    def call(self, routine: nodes.Routine) -> nodes.Call:
        """The arguments after a routine's name."""
        position = self.position - 1
        arguments: list[Expression] = []
        if self.words[self.position] == "(":
            self._open()
            more = self.words[self.position] != ")"
            while more:
                start = self.position
                value = self.expression()
                if len(arguments) < len(routine.parameters):
                    parameter = routine.parameters[len(arguments)]
                    if parameter.storage is nodes.Storage.VAR_PARAMETER:
                        self._refuse_parentheses(start, value)
                    self.blame(start)
                    value = rules.argument(parameter, value, self.lines[position])
                arguments.append(value)
                more = self.accept(",")
            self._close(")", "',' or ')'")
        return rules.call(routine, arguments, self.blame(position))

    def misused(self, position: int, meaning: Meaning, wanted: str) -> Exception:
        found = describe_meaning(meaning)
        return self.error(position, f"expected {wanted}, and '{self.texts[position]}' is {found}")

    def _member(self, base: Expression, dot: int) -> nodes.Member:
        self.position = dot + 1
        name = self.new_name()
        if isinstance(base.type, Record) and (field := self.fields[base.type].get(self.words[dot + 1])):
            return nodes.Member(field.type, rules.place(base), field, self.lines[dot])
        return rules.member(base, name, self.blame(dot + 1))

    def _operand(self) -> Expression:
        position = self.position
        word = self.words[position]
        if word[:1] in _NUMBER_START:
            return self._number()
        if word == "(":
            self._open()
            inner = self.expression()
            self._close(")")
            return self.selectors(inner)
        if word in _PREFIX:
            return self._prefixed()
        if word[:1] == "'" and lexer.is_closed_string(word):
            raise self.error(position, "a string can only be an argument of write or writeln")
        meaning = self.known_name("an expression")
        variable = self.variable(meaning)
        if variable is None or self._in_constant:
            return self._named_value(meaning, position)
        return self.selectors(nodes.Name(variable.type, variable, self.lines[position]))

    def _named_value(self, meaning: Meaning, position: int) -> Expression:
        line = self.lines[position]
        if self._in_constant and (
            isinstance(meaning, nodes.Variable | nodes.Routine) or meaning is Function.RANDOM
        ):
            raise self.misused(position, meaning, "a constant expression")
        match meaning:
            case Function():
                return intrinsic_rules.unary(meaning, self._only_argument(), self.blame(position))
            case Operation():
                return self._intrinsic(meaning, position)
            case nodes.TypeName(type=Vector() as vector) if self.words[self.position] == "(":
                return self._intrinsic(Operation.BUILD, position, vector)
            case nodes.TypeName() if self.words[self.position] == "(":
                return rules.convert(
                    Conversion.CAST, self._only_argument(), meaning.type, self.blame(position)
                )
            case nodes.Routine() if meaning.result:
                return self.call(meaning)
            case nodes.Constant():
                return rules.named_constant(meaning, line)
            case bool():
                return Literal(BOOLEAN, int(meaning), line=line)
        raise self.misused(position, meaning, "a value")

    def _intrinsic(self, operation: Operation, position: int, type: Type | None = None) -> Expression:
        """The arguments after its name. Those past the operation's values are constants, or a type."""
        if self.words[self.position] != "(":
            raise self.unexpected(f"'(' after '{self.texts[position]}'")
        self._open()
        arguments, numbers = [self.expression()], []
        while self.accept(","):
            if len(arguments) != operation.arity or operation not in _WITH_CONSTANTS:
                arguments.append(self.expression())
            elif operation is Operation.REINTERPRET:
                type = self.named_type()
            else:
                numbers.append(self._lane_number())
        self._close(")", "',' or ')'")
        return intrinsic_rules.intrinsic(operation, arguments, numbers, type, self.blame(position))

    def _lane_number(self) -> int:
        start = self.position
        expression, value = self.constant()
        if isinstance(value, float) or expression.type is BOOLEAN:
            raise self.error(start, f"expected an integer, not {describe(expression.type)}")
        return value

    def _only_argument(self) -> Expression:
        name = self.texts[self.position - 1]
        if self.words[self.position] != "(":
            raise self.unexpected(f"'(' after '{name}'")
        self._open()
        argument = self.expression()
        if self.words[self.position] == ",":
            raise self.error(self.position, f"'{name}' takes 1 argument")
        self._close(")")
        return argument

    def _prefixed(self) -> Expression:
        """The last operator of a run is no nesting, so that `-(...)` is one level."""
        start = self.position
        while self.words[self.position] in _PREFIX:
            self.check_nesting(self._depth + self.position - start, "expressions", self.position)
            self.position += 1
        positions = range(start, self.position)
        self._depth += len(positions) - 1
        operand = self._operand()
        self._depth -= len(positions) - 1
        for position in reversed(positions):
            operand = intrinsic_rules.unary(_PREFIX[self.words[position]], operand, self.blame(position))
        return operand

    def _number(self) -> Literal:
        position = self.position
        word = self.words[position]
        if word == "$":
            raise self.unexpected("a number")
        self.position += 1
        hexadecimal = word[0] == "$"
        if hexadecimal or word.isdigit():
            digits = word.lstrip("$0") or "0"
            # The length comes first, because converting a long numeral takes quadratic time.
            if len(digits) > _MOST_DIGITS or (value := int(digits, 16 if hexadecimal else 10)) > UINT64.high:
                raise self.error(position, f"this number is above the limit of uint64, {UINT64.high}")
            literal = rules.integer(value, self.lines[position])
            literal.hexadecimal = hexadecimal
            return literal
        if math.isinf(float(word)):
            raise self.error(position, "this number is above the limit of float64, about 1.8e308")
        return Literal(FLOAT64, float(word), line=self.lines[position])

    def _refuse_parentheses(self, start: int, expression: Expression) -> None:
        if self.words[start] == "(" and isinstance(expression, nodes.Place):
            raise self.error(start, "a variable in parentheses is only a value, and cannot be changed")

    def _open(self) -> None:
        self._depth += 1
        self.check_nesting(self._depth, "expressions", self.position)
        self.position += 1

    def _close(self, bracket: str, wanted: str | None = None) -> None:
        self._depth -= 1
        self.expect(bracket, wanted)
