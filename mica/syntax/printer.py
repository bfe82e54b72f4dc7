"""Typed tree to text."""

from mica.limits import deep_recursion
from mica.syntax.printing.declarations import DeclarationPrinter
from mica.syntax.printing.style import Style
from mica.tree.nodes import Program

__all__ = ["Style", "print_program"]


def print_program(program: Program, style: Style | None = None) -> str:
    """The program's canonical text, or with a style some other text that means the same.

    Every statement and expression gets the line that parsing the text would give it. The tree must be one
    that some text has: built by `mica.semantics.rules`, with each name visible where it is used, a record
    without a name shared only by neighbours, and no line end in a string. Two declarations of one name in
    one scope raise `RuleError`.
    """
    printer = DeclarationPrinter(style)
    with deep_recursion():
        printer.program(program)
    return printer.page.text()
