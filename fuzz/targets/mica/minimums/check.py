"""Checks that the final IR is rid of what the optimizer owes, whichever pass removed it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.subject import Subject
from fuzz.targets.base import FurtherChecks
from fuzz.targets.mica.minimums.derive import derive_minimums
from fuzz.targets.mica.minimums.required import DEAD, HOISTED, MERGED, Inventory, Owed, RequiredChanges, Site


def check_minimums(
    subject: Subject, inventories: Mapping[Cell, Inventory], waived: Collection[str] = ()
) -> FurtherChecks:
    """Checks each cell's minimums line by line, so that a gain elsewhere cannot make up for a loss."""
    checks = FurtherChecks()
    required = derive_minimums(subject) if inventories else RequiredChanges()
    for cell, inventory in inventories.items():
        owed = [each for each in required.by_level[cell.level] if each.rule not in waived]
        if owed:
            checks.made["minimums"] += len(owed)
        unmet = [
            *_unmet(owed, required.written, inventory),
            *(_unmerged(required, inventory) if cell.level == "O3" else ()),
            *((DEAD, f"an unused {sort} is left at line {line}") for sort, line in inventory.unused[:1]),
        ]
        checks.mismatches += [
            Mismatch(Kind.BELOW_MINIMUM, cell, f"{rule}: {message}", rule)
            for rule, message in unmet
            if rule not in waived
        ]
    return checks


def _unmet(owed: list[Owed], written: Counter[Site], inventory: Inventory) -> Iterator[tuple[str, str]]:
    """Yields a rule and a message for each site at which too few of the original operations have gone."""
    removals, hoists = defaultdict[Site, list[Owed]](list), defaultdict[Site, list[Owed]](list)
    for each in owed:
        (hoists if each.rule == HOISTED else removals)[each.site].append(each)

    def gone(site: Site) -> int:
        # The front end may have left out some of the operations that the source has.
        return max(inventory.made[site], written[site]) - inventory.left[site]

    for site, group in removals.items():
        # If the operation that made this one redundant has gone too, this one may have to stay.
        originals = [each.original for each in group if each.original]
        excused = sum(gone(original) > len(removals.get(original, ())) for original in originals)
        if inventory.left[site] and gone(site) < len(group) - excused:
            yield _complaint(group, "is left", inventory, _shortfall(gone(site), len(group) - excused))
    for site, group in hoists.items():
        if inventory.left_in_loops[site] and (count := gone(site) + inventory.hoisted[site]) < len(group):
            yield _complaint(group, "is left in its loop", inventory, _shortfall(count, len(group)))


def _shortfall(count: int, minimum: int) -> str:
    return f"the count is {count} where the minimum is {minimum}"


def _complaint(group: list[Owed], verb: str, inventory: Inventory, shortfall: str) -> tuple[str, str]:
    """Several rules may ask for operations at one site. The optimizer's counters tell which fell short."""
    sort, line = group[0].site
    due = Counter(each.rule for each in group)
    complaint = f"{shortfall}: the {sort} at line {line} {verb}"
    for each in group:
        if inventory.counted[each.rule, line] < due[each.rule]:
            return each.rule, f"{complaint}, though {each.reason}"
    return group[0].rule, f"{complaint}, though it was counted, and {group[0].reason}"


def _unmerged(required: RequiredChanges, inventory: Inventory) -> Iterator[tuple[str, str]]:
    """Yields each merge that was neither made nor counted. Later passes may leave other equal edges."""
    for merge in required.merges:
        counted = sum(inventory.counted[MERGED, line] for line in merge.lines)
        if (merge.routine, merge.literal) in inventory.mergeable and counted < merge.edges - 1:
            missed = f"the edge from line {merge.lines[0]} is not merged, though {merge.reason}"
            yield MERGED, f"{_shortfall(counted, merge.edges - 1)}: {missed}"
