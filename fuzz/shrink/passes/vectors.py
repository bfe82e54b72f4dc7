"""Passes that simplify expressions on vectors, their types and their inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from fuzz.edit import build
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View
from mica.tree import walk
from mica.tree.nodes import Expression, Intrinsic, Operation
from mica.tree.types import VECTORS, Vector, lane_of

Item = TypeVar("Item")
_MOST_PARTS = 4
_MOST_SPLATS = 2


def replace_by_part(view: View) -> Iterator[Proposal]:
    """Replace equal operations by a vector inside them, or by zeros."""
    for node in view.vectors:
        duplicates = view.duplicates[node]
        if not isinstance(node, Intrinsic):
            continue
        parts = [each for each in walk.expressions(node.arguments) if each.type is node.type]
        distinct = {view.fingerprints.of_expression(each): each for each in parts}.values()
        zeros = Intrinsic(node.type, Operation.SPLAT, [build.zero(lane_of(node.type))])
        groups: list[list[Expression]] = [duplicates] if node is duplicates[0] else []
        for group in groups + [[node]] * (len(duplicates) > 1):
            for new in (*[*distinct][:_MOST_PARTS], zeros):
                yield Edit(expressions=dict.fromkeys(group, new))


def make_splats(view: View) -> Iterator[Proposal]:
    """Give all the lanes that are listed one value, and make an operation on constants a constant."""
    for node in view.vectors:
        if isinstance(node, Intrinsic) and node.operation is Operation.BUILD:
            distinct = {view.fingerprints.of_expression(each): each for each in node.arguments}.values()
            for lane in [*distinct][:_MOST_SPLATS]:
                yield Edit(expressions={node: replace(node, operation=Operation.SPLAT, arguments=[lane])})
        elif isinstance(node, Intrinsic) and len(seen := set(view.observed_lanes(node))) == 1:
            lanes = [build.literal(each, lane_of(node.type)) for each in seen.pop()]
            yield Edit(expressions={node: Intrinsic(node.type, Operation.BUILD, lanes)})


def halve_lanes(view: View) -> Iterator[Proposal]:
    """Keep the lower or the upper half of every vector, or of those with the most lanes."""
    types = {node.type for node in view.expressions if isinstance(node.type, Vector)}
    types = {each for each in types if each.length > 2}
    longest = {each for each in types if each.length == max(other.length for other in types)}
    for halved in (types, longest) if longest != types else (types,) if types else ():
        for upper in False, True:
            yield _halved(view, halved, upper)


def _halved(view: View, types: set[Vector], upper: bool) -> Edit:
    def half(lanes: Sequence[Item]) -> list[Item]:
        return [*lanes[len(lanes) // 2 :]] if upper else [*lanes[: len(lanes) // 2]]

    edit = Edit(types={each: VECTORS[each.element, each.length // 2] for each in types})
    for node in view.expressions:
        if not isinstance(node, Intrinsic):
            continue
        numbers, source = node.numbers, node.arguments[0].type
        if node.operation is Operation.LOAD:
            numbers = (numbers[0] // 2,) if node.type in types else numbers
        elif isinstance(source, Vector) and source in types:
            length = source.length // 2
            numbers = tuple(each // source.length * length + each % length for each in numbers)
        if node.operation is Operation.SHUFFLE and node.type in types:
            numbers = tuple(half(numbers))
        is_cut = node.operation is Operation.BUILD and node.type in types
        edit.expressions[node] = replace(
            node, numbers=numbers, arguments=half(node.arguments) if is_cut else node.arguments
        )
    for target, by_input in view.read_tokens.items():
        if isinstance(target.type, Vector) and target.type in types:
            length = target.type.length
            edit.read_tokens[target] = [
                [lane for at in range(0, len(tokens), length) for lane in half(tokens[at : at + length])]
                for tokens in by_input
            ]
    return edit


def zero_lanes(view: View) -> Iterator[Proposal]:
    """Make zeros of the lanes that are read: half of them at a time, then a quarter, and so on."""
    for target, by_input in view.read_tokens.items():
        count = max(map(len, by_input)) if isinstance(target.type, Vector) else 0
        filled = [
            at for at in range(count) if any(tokens[at : at + 1] not in ([], ["0"]) for tokens in by_input)
        ]
        size = len(filled)
        while size := size // 2:
            for start in range(0, len(filled), size):
                gone = filled[start : start + size]
                zeroed = [
                    ["0" if at in gone else each for at, each in enumerate(tokens)] for tokens in by_input
                ]
                yield Edit(read_tokens={target: zeroed})
