"""Control-flow graphs as Graphviz text."""

from mica.ir.model import Module
from mica.ir.printer import Printer

# Graphviz reads HTML entities even in a plain label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
# Graphviz refuses a quoted string of more than 16 KB, and an edge longer than 65,535 points.
_LINE_WIDTH = 120
_BLOCK_LINES = 500


def print_graph(module: Module) -> str:
    """A cluster for each function, and in it a box for each block."""
    printer = Printer(module)
    lines = [f"digraph {_quote(module.name)} {{", '  node [shape=box, fontname="monospace"];']
    for number, function in enumerate(module.functions):
        nodes = {block: f"b{number}_{index}" for index, block in enumerate(function.blocks)}
        lines += [f"  subgraph cluster_{number} {{", f"    label={_quote(function.name)};"]
        for block, node in nodes.items():
            rows = [f"{block.name}:"]
            rows += [
                f"  {printer.instruction(function, block, each)}" for each in block.phis + block.instructions
            ]
            lines.append(f"    {node} [label={_label(rows)}];")
            marks = [' [label="true"]', ' [label="false"]'] if len(block.successors) == 2 else [""]
            for target, mark in zip(block.successors, marks, strict=False):
                lines.append(f"    {node} -> {nodes[target]}{mark};")
        lines.append("  }")
    return "\n".join([*lines, "}\n"])


def _quote(text: str, ending: str = "") -> str:
    shown = text if len(text) <= _LINE_WIDTH else f"{text[: _LINE_WIDTH - 3]}..."
    return f'"{shown.translate(_ESCAPES)}{ending}"'


def _label(rows: list[str]) -> str:
    if len(rows) > _BLOCK_LINES:
        rows = [*rows[: _BLOCK_LINES - 2], f"  ... {len(rows) - _BLOCK_LINES + 1} more", rows[-1]]
    return "\n      + ".join(_quote(row, "\\l") for row in rows)
