"""Text to typed tree, in one pass that resolves names and checks types as it reads."""

from mica.collector import collector_paused
from mica.limits import deep_recursion
from mica.semantics.rules import RuleError
from mica.syntax.parsing.declarations import DeclarationParser
from mica.syntax.source import check_source
from mica.tree.nodes import Program


@collector_paused()
def parse(text: str) -> Program:
    """Any text gives a program or raises `CompileError`, for the first fault found."""
    check_source(text)
    parser = DeclarationParser(text)
    with deep_recursion():
        try:
            return parser.program()
        except RuleError as error:
            raise parser.error(parser.blamed, str(error)) from None
