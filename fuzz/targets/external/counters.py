"""Reads a compiler's counters from what it prints, as a target file's [counters] describes."""

from collections import Counter
from collections.abc import Sequence

from fuzz.targets.external.tables import Counters, Removed


def read_counters(
    counters: Counters, level: Sequence[str], source: str, printed: Sequence[str]
) -> dict[str, int]:
    """The group `count` is the amount, or else a match counts once. The other groups make the name."""
    totals: Counter[str] = Counter()
    for pattern in counters.patterns:
        position = pattern.groupindex.get("count")
        for found in (found for text in printed for found in pattern.finditer(text)):
            name = ": ".join(part for at, part in enumerate(found.groups(), 1) if at != position and part)
            amount = (found[position] or "").strip() if position else "1"
            if amount.isdecimal():
                totals[name] += int(amount)
    for name, removed in counters.removed.items():
        if removed.silenced_by.isdisjoint(level):
            totals[name] = _count_removed(removed, source, printed)
    return dict(sorted(totals.items()))


def _count_removed(removed: Removed, source: str, printed: Sequence[str]) -> int:
    """Lines and columns count from 1, and a column counts bytes.

    One report without a column may stand for all the sites of its line that lie beyond the last column, so
    none of those counts as removed.
    """
    reports = (found for text in printed for found in removed.left.finditer(text))
    left = {(found["line"], found["column"] or None) for found in reports}
    count = 0
    for number, line in enumerate(source.split("\n"), 1):
        for site in removed.sites.finditer(line):
            column = len(line[: site.start()].encode()) + 1
            count += (str(number), str(column) if column <= removed.last_column else None) not in left
    return count
