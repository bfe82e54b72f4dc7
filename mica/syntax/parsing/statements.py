"""Statements, with the rules on labels and loops."""

from collections.abc import Callable
from itertools import pairwise

from mica.semantics import rules
from mica.semantics.scopes import Command
from mica.syntax import lexer
from mica.syntax.parsing.expressions import ExpressionParser
from mica.tree import nodes
from mica.tree.nodes import Expression, Label, Operator, Statement
from mica.tree.types import BOOLEAN, Scalar, describe

_AFTER_STATEMENT = frozenset({";", "end", "else", "until"})


class StatementParser(ExpressionParser):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._nesting = 0
        self._loops = 0
        self._for_loops: tuple[int, ...] = ()
        """The positions of the `for` statements around this point, outermost first."""
        self._marks: dict[Label, tuple[int, ...]] = {}
        self._gotos: list[tuple[Label, tuple[int, ...], int]] = []

    def routine_body(self) -> list[Statement]:
        self.expect("begin", "a declaration or 'begin'")
        body = self._sequence("end")
        for label, for_loops, position in self._gotos:
            around_mark = self._marks.get(label)
            if around_mark is None:
                raise self.error(position, f"the label '{label.name}' marks no statement")
            if for_loops[: len(around_mark)] != around_mark:
                raise self.error(
                    position, f"'{label.name}' is in the body of a for loop, which goto cannot enter"
                )
        self._marks.clear()
        self._gotos.clear()
        return body

    def label_name(self) -> str:
        """Take a name or a number. Leading zeros make no difference."""
        word = self.words[self.position]
        if not (word.isascii() and word.isdigit()):
            return self.new_name()
        self.position += 1
        return word.lstrip("0") or "0"

    def _sequence(self, closing: str) -> list[Statement]:
        body: list[Statement] = []
        self._statement(body)
        while self.accept(";"):
            if self.words[self.position] == "else":
                raise self.error(self.position, "this 'else' has no 'if'; a ';' before it ends the statement")
            self._statement(body)
        self.expect(closing, f"';' or '{closing}'")
        return body

    def _body(self) -> list[Statement]:
        """The `begin end` of a body is no further level of nesting."""
        if self.accept("begin"):
            return self._sequence("end")
        body: list[Statement] = []
        self._statement(body)
        return body

    def _loop_body(self) -> list[Statement]:
        self.expect("do")
        self._loops += 1
        body = self._body()
        self._loops -= 1
        return body

    def _statement(self, body: list[Statement]) -> None:
        words = self.words
        while words[self.position + 1] == ":" and words[self.position] not in _AFTER_STATEMENT:
            body.append(self._mark())
        position = self.position
        word = words[position]
        if word in _STRUCTURED or word == "begin":
            self._nesting += 1
            self.check_nesting(self._nesting, "statements", position)
            self.position += 1
            if word == "begin":
                body += self._sequence("end")
            else:
                body.append(_STRUCTURED[word](self, position))
            self._nesting -= 1
        elif word == "goto":
            self.position += 1
            label = self._label()
            self._gotos.append((label, self._for_loops, position + 1))
            body.append(nodes.Goto(label, self.lines[position]))
        elif word not in _AFTER_STATEMENT:
            body.append(self._simple_statement(position))

    def _label(self) -> Label:
        position = self.position
        name = self.label_name()
        label = self.scope.visible.get(name.lower())
        if label is None:
            raise self.error(position, f"the label '{name}' is not declared in a label section")
        if not isinstance(label, Label):
            raise self.misused(position, label, "a label")
        if not self.scope.is_innermost(name.lower()):
            raise self.error(position, f"the label '{name}' belongs to the main program, not to this routine")
        return label

    def _mark(self) -> nodes.Mark:
        position = self.position
        label = self._label()
        if label in self._marks:
            raise self.error(position, f"the label '{label.name}' already marks a statement")
        self._marks[label] = self._for_loops
        self.position += 1
        return nodes.Mark(label, self.lines[position])

    def _simple_statement(self, position: int) -> Statement:
        if self.words[position][:1].isdigit():
            raise self.unexpected("a statement")
        meaning = self.known_name("a statement")
        if variable := self.variable(meaning):
            target = self.selectors(rules.name(variable, self.lines[position]))
            line = self.lines[self.position]
            if meaning is self.routine and self.words[self.position] in _AFTER_STATEMENT:
                name = self.texts[position]
                raise self.error(
                    position, f"'{name}' is the result here; write '{name}()' to call the function"
                )
            self.expect(":=")
            return rules.assign(target, self._blamed_expression(), line)
        if self.words[self.position] == ":=":
            raise self.misused(position, meaning, "a variable")
        if isinstance(meaning, Command):
            return self._command(meaning, position)
        if isinstance(meaning, nodes.Routine):
            return nodes.Invoke(self.call(meaning), self.lines[position])
        raise self.misused(position, meaning, "a statement")

    def _command(self, command: Command, position: int) -> Statement:
        line = self.lines[position]
        if self.words[self.position] == "(" and self.words[self.position + 1] == ")":
            self.position += 2
        elif self.accept("("):
            statement = self._command_arguments(command, position)
            self.expect(")")
            return statement
        match command:
            case Command.WRITE | Command.WRITELN:
                return nodes.Write([], command is Command.WRITELN, line)
            case Command.READ | Command.READLN:
                return nodes.Read([], command is Command.READLN, line)
            case Command.EXIT:
                return nodes.Exit(None, line)
            case Command.INC | Command.DEC:
                raise self.error(position, f"'{command}' takes a variable, and may take an amount")
        if not self._loops:
            raise self.error(position, f"'{command}' is outside any loop")
        return nodes.Break(line) if command is Command.BREAK else nodes.Continue(line)

    def _command_arguments(self, command: Command, position: int) -> Statement:
        line = self.lines[position]
        match command:
            case Command.WRITE | Command.WRITELN:
                items = [self._write_item()]
                while self.accept(","):
                    items.append(self._write_item())
                return nodes.Write(items, command is Command.WRITELN, line)
            case Command.INC | Command.DEC:
                target = self.place()
                amount = self.expression() if self.accept(",") else rules.integer(1, line)
                operator = Operator.ADD if command is Command.INC else Operator.SUBTRACT
                return rules.increment(target, operator, amount, self.blame(position))
            case Command.READ | Command.READLN:
                targets = [rules.read_target(self.place())]
                while self.accept(","):
                    targets.append(rules.read_target(self.place()))
                return nodes.Read(targets, command is Command.READLN, line)
            case Command.EXIT:
                if not (self.routine and self.routine.result):
                    raise self.error(self.position, "only a function can exit with a value")
                value = self._blamed_expression()
                return nodes.Exit(rules.coerce(value, self.routine.result.type, line), line)
        raise self.error(self.position, f"'{command}' takes no arguments")

    def _write_item(self) -> Expression | str:
        token = self.texts[self.position]
        if lexer.is_closed_string(token):
            self.position += 1
            return token[1:-1].replace("''", "'")
        item = rules.write_item(self._blamed_expression())
        if self.words[self.position] == ":":
            raise self.error(self.position, "write takes no field widths")
        return item

    def _blamed_expression(self) -> Expression:
        start = self.position
        expression = self.expression()
        self.blame(start)
        return expression

    def _if(self, position: int) -> nodes.If:
        first = last = self._if_then(position)
        while self.accept("else"):
            if not self.accept("if"):
                last.otherwise = self._body()
                break
            link = self._if_then(self.position - 1)
            last.otherwise.append(link)
            last = link
        return first

    def _if_then(self, position: int) -> nodes.If:
        condition = rules.condition(self._blamed_expression())
        self.expect("then")
        return nodes.If(condition, self._body(), [], self.lines[position])

    def _while(self, position: int) -> nodes.While:
        condition = rules.condition(self._blamed_expression())
        return nodes.While(condition, self._loop_body(), self.lines[position])

    def _repeat(self, position: int) -> nodes.Repeat:
        self._loops += 1
        body = self._sequence("until")
        self._loops -= 1
        return nodes.Repeat(body, rules.condition(self._blamed_expression()), self.lines[position])

    def _for(self, position: int) -> nodes.For:
        line = self.lines[position]
        target = self.place()
        # A trial with the variable for both bounds, so that its faults are reported before theirs.
        rules.for_loop(target, target, target, False, [])
        self.expect(":=")
        first = rules.coerce(self._blamed_expression(), target.type, line)
        downward = self.accept("downto")
        if not downward:
            self.expect("to", "'to' or 'downto'")
        last = rules.coerce(self._blamed_expression(), target.type, line)
        outside = self._for_loops
        self._for_loops += (position,)
        body = self._loop_body()
        self._for_loops = outside
        return rules.for_loop(target, first, last, downward, body, line)

    def _case(self, position: int) -> nodes.Case:
        selector = rules.selector(self._blamed_expression())
        assert isinstance(selector.type, Scalar)
        self.expect("of")
        arms = []
        labels: list[tuple[int, int, int]] = []
        while self.words[self.position] not in ("else", "end"):
            first = len(labels)
            labels.append(self._case_range(selector.type))
            while self.accept(","):
                labels.append(self._case_range(selector.type))
            self.expect(":")
            arms.append(nodes.Arm([(low, high) for low, high, _ in labels[first:]], self._body()))
            if self.words[self.position] not in ("else", "end"):
                self.expect(";", "';', 'else' or 'end'")
        for (_, high, one), (low, _, other) in pairwise(sorted(labels)):
            if low <= high:
                message = f"this case label overlaps the one on line {self.lines[min(one, other)]}"
                raise self.error(max(one, other), message)
        if self.accept("else"):
            return nodes.Case(selector, arms, self._sequence("end"), self.lines[position])
        self.expect("end")
        return nodes.Case(selector, arms, [], self.lines[position])

    def _case_range(self, type: Scalar) -> tuple[int, int, int]:
        """The first value, the last, and the position."""
        position = self.position
        low = self._case_value(type)
        high = self._case_value(type) if self.accept("..") else low
        if low > high:
            raise self.error(position, "this range is empty: its first value is above its last")
        return low, high, position

    def _case_value(self, type: Scalar) -> int:
        position = self.position
        expression, value = self.constant()
        if isinstance(value, float) or (expression.type is BOOLEAN) != (type is BOOLEAN):
            raise self.error(
                position, f"the selector is {type.name}, and this label is {describe(expression.type)}"
            )
        if not type.low <= value <= type.high:
            raise self.error(position, f"the label {value} is outside the selector's type, {type.name}")
        return value


_STRUCTURED: dict[str, Callable[[StatementParser, int], Statement]] = {
    "if": StatementParser._if,
    "while": StatementParser._while,
    "repeat": StatementParser._repeat,
    "for": StatementParser._for,
    "case": StatementParser._case,
}
