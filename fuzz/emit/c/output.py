"""Prints `write` statements: as one `printf`, or in freestanding C as a call for each item."""

from itertools import groupby

from fuzz.edit.build import scalar_type
from fuzz.emit.c.expressions import ExpressionPrinter
from fuzz.emit.code import Binding
from mica.tree import nodes
from mica.tree.nodes import Expression
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT32, UINT64

_ESCAPES = {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\", ord("?"): "\\?"}


def write(node: nodes.Write, printer: ExpressionPrinter) -> str:
    items = [*node.items, "\n"] if node.newline else node.items
    return _calls(items, printer) if printer.plan.dialect.is_freestanding else _printf(items, printer)


def _printf(items: list[Expression | str], printer: ExpressionPrinter) -> str:
    pattern: list[str] = []
    arguments: list[str] = []
    for item in items:
        if isinstance(item, str):
            pattern.append("%c".join(map(_escaped, item.replace("%", "%%").split("\0"))))
            arguments += ["0"] * item.count("\0")
        elif item.type is BOOLEAN:
            pattern.append("%s")
            arguments.append(_truth(item, printer))
        elif item.type is FLOAT64:
            pattern.append("<float %016llX>")
            arguments.append(_bits(item, printer))
        elif item.type in (INT64, UINT64):
            pattern.append("%lld" if item.type is INT64 else "%llu")
            arguments.append(printer.long_long(item))
        else:
            pattern.append("%u" if item.type is UINT32 else "%d")
            arguments.append(printer.typed(item).text)
    quoted = f'"{"".join(pattern)}"'
    return f"printf({', '.join([quoted, *arguments])});"


def _calls(items: list[Expression | str], printer: ExpressionPrinter) -> str:
    calls = []
    for item in items:
        if isinstance(item, str):
            for is_null, characters in groupby(item, lambda character: character == "\0"):
                text = "".join(characters)
                null = f"{printer.plan.dialect.write_character}(0);"
                calls += [null] * len(text) if is_null else [f'own_text("{_escaped(text)}");']
        elif item.type is BOOLEAN:
            calls.append(f"own_text({_truth(item, printer)});")
        elif item.type is FLOAT64:
            calls.append(f'own_text("<float "); own_hex({_bits(item, printer)}); own_text(">");')
        else:
            calls.append(
                f"own_{'signed' if scalar_type(item).signed else 'unsigned'}({printer.code(item).text});"
            )
    return " ".join(calls)


def _truth(item: Expression, printer: ExpressionPrinter) -> str:
    return f'{printer.code(item).at(Binding.COMPARISON)} ? "TRUE" : "FALSE"'


def _bits(item: Expression, printer: ExpressionPrinter) -> str:
    return f"{printer.plan.prefix}bits({printer.code(item).text})"


def _escaped(text: str) -> str:
    return "".join(
        _ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}") for byte in text.encode()
    )
