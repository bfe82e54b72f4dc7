"""What llvmlite does not expose, taken from the module as LLVM prints it.

The module is printed once, since printing one instruction costs as much as its whole function. LLVM's own
print has a fixed layout, whatever that of the file was.
"""

import re
from dataclasses import dataclass, field

NAME = r'(?:[-\w$.]+|"[^"]*")'

_OPENING = re.compile(rf"(@{NAME})\(")
_LABEL = re.compile(rf"({NAME}):")
_RESULT = re.compile(rf"(%{NAME}) = ")
_ATTACHMENTS = re.compile(r"(?:, ![\w.]+ !\d+)+$")
_DEBUG_LOCATION = re.compile(r"!dbg (!\d+)")
_DECLARE = re.compile(rf"#dbg_declare\(ptr (%{NAME}), (!\d+),")
_LOCAL = re.compile(r'^(!\d+) = (?:distinct )?!DILocalVariable\(name: "([^"]*)"', re.MULTILINE)
_LOCATION = re.compile(r"^(!\d+) = (?:distinct )?!DILocation\(line: (\d+)", re.MULTILINE)
_ESCAPE = re.compile(rb"\\([0-9A-F]{2})")
_PIECES = re.compile(r'"[^"]*"|[][(){}<>,]')


@dataclass(frozen=True, slots=True)
class Text:
    """An instruction, without its metadata."""

    whole: str
    result: str | None
    operation: str
    """What follows the result's name."""
    line: int | None
    """In the source, if there is debug information."""


@dataclass(slots=True)
class Definition:
    name: str
    parameters: list[str]
    labels: list[str] = field(default_factory=list)
    instructions: list[Text] = field(default_factory=list)
    source_names: dict[str, str] = field(default_factory=dict)
    """The source's name for each address that debug information declares."""


def definitions(printed: str) -> list[Definition]:
    """The functions that have a body, in the module's order."""
    variables, locations = dict(_LOCAL.findall(printed)), dict(_LOCATION.findall(printed))
    return [
        _definition(found[0], variables, locations)
        for found in re.finditer(r"^define .*?^}$", printed, re.MULTILINE | re.DOTALL)
    ]


def _definition(text: str, variables: dict[str, str], locations: dict[str, str]) -> Definition:
    heading, *lines = text.split("\n")
    opening = _OPENING.search(heading)
    assert opening
    definition = Definition(opening[1], split_list(heading[opening.end() :]))
    instructions: list[list[str]] = []
    for line in lines:
        if line.startswith("    #dbg_"):
            if (declared := _DECLARE.search(line)) and declared[2] in variables:
                definition.source_names[declared[1]] = readable(variables[declared[2]])
        elif line.startswith(("   ", "  ]")):
            instructions[-1].append(line.strip())
        elif line.startswith("  "):
            instructions.append([line.strip()])
        elif label := _LABEL.match(line):
            definition.labels.append(readable(label[1]))
    if not _LABEL.match(lines[0]):
        definition.labels.insert(0, "(entry)" if "entry" in definition.labels else "entry")
    for parts in instructions:
        full = " ".join(parts)
        whole = _ATTACHMENTS.sub("", full)
        result, location = _RESULT.match(whole), _DEBUG_LOCATION.search(full, len(whole))
        number = int(locations.get(location[1], 0)) if location else 0
        operation = whole[result.end() :] if result else whole
        definition.instructions.append(Text(whole, result[1] if result else None, operation, number or None))
    return definition


def readable(name: str) -> str:
    """A name without its quotes, and without its escapes if they stand for letters that can be shown."""
    name = name.strip('"')
    text = _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), name.encode()).decode(errors="replace")
    return text if text.isprintable() else name


def split_list(text: str) -> list[str]:
    """The items between the outermost commas, up to the end or to a bracket that closes the list."""
    items = []
    depth = start = 0
    for piece in _PIECES.finditer(text):
        mark = piece[0]
        if mark in "([{<":
            depth += 1
        elif mark in ")]}>":
            depth -= 1
        if depth < 0 or (depth == 0 and mark == ","):
            items.append(text[start : piece.start()].strip())
            start = piece.end()
            if depth < 0:
                return items
    return [*items, text[start:].strip()]
