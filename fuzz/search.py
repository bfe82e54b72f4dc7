"""Searches that narrow a failure down. They know nothing of programs or compilers."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")


def fewest(
    items: Sequence[Item], fails: Callable[[tuple[Item, ...]], bool], *, at_least: int = 0
) -> tuple[Item, ...]:
    """Leave out items for as long as `fails` is true of the rest, and return the rest in their order.

    The whole of `items` is taken to fail, and no selection is tried twice. No single item can be left out
    of the result, unless only `at_least` items remain.
    """

    @cache
    def fails_with(kept: tuple[int, ...]) -> bool:
        return fails(tuple(items[index] for index in kept))

    def first(candidates: Iterable[tuple[int, ...]]) -> int | None:
        return next((number for number, kept in enumerate(candidates) if fails_with(kept)), None)

    return tuple(items[index] for index in fewest_by(range(len(items)), first, at_least=at_least))


def fewest_by(
    items: Sequence[Item],
    first_that_fails: Callable[[Iterable[tuple[Item, ...]]], int | None],
    *,
    at_least: int = 0,
    most_chunks: int | None = None,
    sliding: int = 1,
) -> tuple[Item, ...]:
    """Do what `fewest` does, for a caller that tests several candidates at once.

    `first_that_fails` is given candidates, and returns the index of the first that fails, or None.
    The search tries without all the items, then without each half, each quarter and so on, from the end.

    `most_chunks` stops the search before it cuts the items into more chunks than that. Chunks of up to
    `sliding` items are tried at every offset, which catches neighbours that can only go together.
    """
    kept, length = tuple(items), len(items)
    while length and (most_chunks is None or len(kept) <= most_chunks * length):
        before = end = len(kept)
        while True:
            gaps = _gaps(end, length, 1 if length <= sliding else length)
            gaps = [gap for gap in gaps if len(kept) - len(gap) >= at_least]
            index = first_that_fails(_without_each(kept, gaps))
            if index is None:
                break
            gap = gaps[index]
            kept, end = kept[: gap.start] + kept[gap.stop :], gap.start
        # Once a single item has gone, the failure may no longer need one that was tried before it.
        if length > 1 or len(kept) == before:
            length = min(length, len(kept))
            length = length - 1 if 0 < length <= sliding else max(min(sliding, length), (length + 1) // 2)
    return kept


def without_chunks(items: Sequence[Item], most_chunks: int) -> Iterator[tuple[Item, ...]]:
    """Yield the candidates that `fewest_by` tries if none of them fails, but for the empty one."""
    tried: list[tuple[Item, ...]] = []
    fewest_by(items, tried.extend, at_least=1, most_chunks=most_chunks)
    return iter(tried)


def first_failing(steps: int, fails_after: Callable[[int], bool], guess: int | None = None) -> int:
    """Return a number of steps after which there is a failure, and before the last of which there is none.

    All the `steps` together are taken to fail, and zero means that the failure needs none of them. No number
    is tried twice. A right `guess` settles the search in two trials.
    """
    fails = cache(fails_after)
    if guess and fails(guess) and not fails(guess - 1):
        return guess
    return bisect_left(range(steps), True, key=fails)


def _gaps(end: int, length: int, step: int) -> list[range]:
    return [range(max(0, stop - length), stop) for stop in range(end, 0, -step)]


def _without_each(items: tuple[Item, ...], gaps: Iterable[range]) -> Iterator[tuple[Item, ...]]:
    return (items[: gap.start] + items[gap.stop :] for gap in gaps)
