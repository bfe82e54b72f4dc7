"""The tokens of one line of IR text."""

import re

_TOKEN = re.compile(
    r"""\s*(?:(?P<comment>;.*)
    |(?P<string>"(?:[^"\\]|\\.)*")
    |(?P<number>-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?(?!\w)|-inf\b|-nan\b)
    |(?P<value>[%$@][\w.]+)
    |(?P<name>\w[\w.]*)
    |(?P<mark>\.\.|\S))""",
    re.VERBOSE,
)


class IRSyntaxError(Exception):
    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message, line, column)
        self.message = message
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.message}"


class Line:
    """A cursor over the tokens of a line. Past the last one, `text` and `kind` are empty."""

    def __init__(self, number: int, text: str) -> None:
        self.number = number
        text = text.rstrip()
        self._tokens = [
            (kind, match[kind], match.start(kind) + 1)
            for match in _TOKEN.finditer(text)
            if (kind := match.lastgroup) and kind != "comment"
        ]
        self._tokens += [("", "", len(text) + 1)] * 2
        self._position = 0
        self.kind, self.text, self.column = self._tokens[0]

    @property
    def following(self) -> str:
        return self._tokens[self._position + 1][1]

    def advance(self) -> str:
        text = self.text
        self._position += 1
        self.kind, self.text, self.column = self._tokens[self._position]
        return text

    def accept(self, text: str) -> bool:
        found = self.text == text
        if found:
            self.advance()
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.expected(f"'{text}'")

    def take(self, kind: str, what: str) -> str:
        if self.kind != kind:
            raise self.expected(what)
        return self.advance()

    def integer(self) -> int:
        if self.kind != "number" or not self.text.lstrip("-").isdecimal():
            raise self.expected("an integer")
        if len(self.text) > 40:
            raise self.error("this number fits no integer type")
        return int(self.advance())

    def end(self) -> None:
        if self.text:
            raise self.expected("the end of the line")

    def expected(self, what: str) -> IRSyntaxError:
        return self.error(f"expected {what}" + (f", not '{self.text[:40]}'" if self.text else ""))

    def error(self, message: str, column: int | None = None) -> IRSyntaxError:
        return IRSyntaxError(message, self.number, column or self.column)
