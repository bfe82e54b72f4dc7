"""Lets a pass cut a long chain of expressions or of `else if`s in half, and not a link at a time."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Node = TypeVar("Node")

_LARGE = 12


def halfway_down(nodes: Sequence[Node], parts: Callable[[Node], Sequence[Node]]) -> dict[Node, Node]:
    """For each large node, the first of half its size or less, going down through the largest parts.

    The nodes are given each before its own parts. The time is linear.
    """
    sizes: dict[Node, int] = {}
    for node in reversed(nodes):
        sizes[node] = 1 + sum(sizes[part] for part in parts(node))
    largest = {node: max(parts(node), key=sizes.__getitem__) for node in nodes if sizes[node] > 1}
    halfway: dict[Node, Node] = {}
    for node in nodes:
        if sizes[node] > _LARGE:
            distant = halfway.get(node, node)
            while 2 * sizes[distant] > sizes[node]:
                distant = largest[distant]
            halfway[node] = distant
            if sizes[largest[node]] > _LARGE:
                halfway[largest[node]] = distant
    return halfway
