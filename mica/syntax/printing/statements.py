"""Printing statements."""

from mica.syntax.printing.expressions import ExpressionPrinter
from mica.tree import nodes
from mica.tree.nodes import Operator, Statement
from mica.tree.types import BOOLEAN, INT32, Type


class StatementPrinter(ExpressionPrinter):
    def sequence(self, body: list[Statement], indent: int) -> None:
        """Statements on lines of their own, with semicolons between them."""
        separate = False
        for statement in body:
            if separate:
                self.put(";;" if self.varies() else ";")
            self.page.new_line(indent)
            separate = not isinstance(statement, nodes.Mark)
            if self.varies():
                self.put("begin ")
                self._statement(statement, indent)
                self.put(" end")
                separate = True
            else:
                self._statement(statement, indent)
        if self.varies():
            self.put(";")

    def bounds(self, low: int, high: int) -> str:
        return f"{self._constant(low)}..{self._constant(high)}"

    def _constant(self, value: int) -> str:
        if not (self.style and self.style.varies() and INT32.low <= value <= INT32.high):
            return str(value)
        return self.style.pick(
            (f"({value})", f"{value - 3} + 3", f"{2 * value} div 2", f"not {~value}", f"{value} * $1")
        )

    def _statement(self, node: Statement, indent: int) -> None:
        match node:
            case nodes.Assign():
                self.bare(node.target)
                self._keyword(" := ", node)
                self.converted(node.value, node.line)
            case nodes.Write():
                self._write(node)
            case nodes.If():
                self._if(node, indent)
            case nodes.Increment():
                self._increment(node)
            case nodes.Invoke():
                self.bare(node.call)
                node.line = node.call.line
            case nodes.For():
                self._keyword("for ", node)
                self.bare(node.target)
                self.put(" := ")
                self.converted(node.first, node.line)
                self.put(" downto " if node.downward else " to ")
                self.converted(node.last, node.line)
                self.put(" do")
                self._body(node.body, indent)
            case nodes.While():
                self._keyword("while ", node)
                self.expression(node.condition)
                self.put(" do")
                self._body(node.body, indent)
            case nodes.Repeat():
                self._keyword("repeat", node)
                self.sequence(node.body, indent + 1)
                self.page.new_line(indent)
                self.put("until ")
                self.expression(node.condition)
            case nodes.Case():
                self._case(node, indent)
            case nodes.Read():
                self._keyword("readln" if node.newline else "read", node)
                for count, target in enumerate(node.targets):
                    self.put(", " if count else "(")
                    self.bare(target)
                self._close_arguments(bool(node.targets))
            case nodes.Exit():
                self._keyword("exit", node)
                if node.value:
                    self.put("(")
                    self.converted(node.value, node.line)
                self._close_arguments(node.value is not None)
            case nodes.Break():
                self._keyword("break", node)
            case nodes.Continue():
                self._keyword("continue", node)
            case nodes.Goto():
                self._keyword("goto ", node)
                self.put(node.label.name)
            case nodes.Mark():
                self._keyword(node.label.name, node)
                self.put(":")

    def _keyword(self, text: str, node: Statement) -> None:
        self.put(text)
        node.line = self.page.line

    def _close_arguments(self, are_open: bool) -> None:
        if are_open:
            self.put(")")
        elif self.varies():
            self.put("()")

    def _write(self, node: nodes.Write) -> None:
        self._keyword("writeln" if node.newline else "write", node)
        for count, item in enumerate(node.items):
            self.put(", " if count else "(")
            if isinstance(item, str):
                self.put("'" + item.replace("'", "''") + "'")
            else:
                self.expression(item)
        self._close_arguments(bool(node.items))

    def _increment(self, node: nodes.Increment) -> None:
        self._keyword("inc" if node.operator is Operator.ADD else "dec", node)
        self.put("(")
        self.bare(node.target)
        amount = node.amount
        if (
            isinstance(amount, nodes.Literal)
            and amount.value == 1
            and not amount.constant
            and not self.varies()
        ):
            amount.line = node.line
        else:
            self.put(", ")
            self.converted(amount, node.line)
        self.put(")")

    def _body(self, body: list[Statement], indent: int, before_else: bool = False) -> bool:
        """What follows `then`, `else`, `do` or a case label. Tells whether it took `begin end`."""
        if not _is_one_statement(body) or (before_else and _takes_else(body)) or self.varies():
            self.put(" begin")
            self.sequence(body, indent + 1)
            self.page.new_line(indent)
            self.put("end")
            return True
        for statement in body:
            self.page.new_line(indent + 1)
            self._statement(statement, indent + 1)
        return False

    def _if(self, node: nodes.If, indent: int) -> None:
        while True:
            self._keyword("if ", node)
            self.expression(node.condition)
            self.put(" then")
            bracketed = self._body(node.then, indent, before_else=bool(node.otherwise))
            if not node.otherwise:
                return
            if not bracketed:
                self.page.new_line(indent)
            self.put(" else" if bracketed else "else")
            following = node.otherwise[0]
            if len(node.otherwise) > 1 or not isinstance(following, nodes.If):
                self._body(node.otherwise, indent)
                return
            self.put(" ")
            node = following

    def _case(self, node: nodes.Case, indent: int) -> None:
        self._keyword("case ", node)
        self.expression(node.selector)
        self.put(" of")
        for count, arm in enumerate(node.arms, 1):
            self.page.new_line(indent + 1)
            self.put(", ".join([self._case_label(low, high, node.selector.type) for low, high in arm.ranges]))
            self.put(":")
            self._body(arm.body, indent + 1)
            if count < len(node.arms) or (node.otherwise and _takes_else(arm.body)) or self.varies():
                self.put(";")
        if node.otherwise:
            self.page.new_line(indent)
            self.put("else")
            self.sequence(node.otherwise, indent + 1)
        self.page.new_line(indent)
        self.put("end")

    def _case_label(self, low: int, high: int, type: Type) -> str:
        if type is BOOLEAN:
            return self._truth(low) if low == high else f"{self._truth(low)}..{self._truth(high)}"
        return self._constant(low) if low == high and not self.varies() else self.bounds(low, high)

    def _truth(self, value: int) -> str:
        name = "true" if value else "false"
        return name if isinstance(self.scope.visible[name], bool) else f"{value} = 1"


def _is_one_statement(body: list[Statement]) -> bool:
    """Labels are part of the statement that they mark, and a statement may be empty."""
    return len(body) < 2 or all(isinstance(statement, nodes.Mark) for statement in body[:-1])


def _takes_else(body: list[Statement]) -> bool:
    """Whether an `else` after this body, printed without `begin end`, would join an `if` within it."""
    while body and _is_one_statement(body):
        last = body[-1]
        if isinstance(last, nodes.If):
            if not last.otherwise:
                return True
            body = last.otherwise
        elif isinstance(last, nodes.While | nodes.For):
            body = last.body
        else:
            break
    return False
