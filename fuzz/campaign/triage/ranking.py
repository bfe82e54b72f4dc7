"""Chooses the failures to examine. One is skipped only if its signature has already given a new finding.

The choice depends on the order of the programs alone, so it is the same however the work was divided.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import isqrt

from fuzz.campaign.state import Contents, Hit, Step, in_order
from fuzz.campaign.triage.likeness import are_one_bug, has_specific_message, is_same_bug
from fuzz.results.cause import Cause

_ENOUGH = 5
"""Once this many failures of a signature have proved to be new, only a sample of its others is examined."""
_ENOUGH_ALIKE = 2
"""So many are enough if the signature names a pass, and they have all proved to be one bug."""
_GAINS = 3
"""This many gains of one signature are shrunk. A gain fails nothing, so the others are only counted."""


def is_known(cause: Cause | None, known: Sequence[Cause]) -> bool:
    return cause is not None and any(is_same_bug(each, cause) for each in known)


def rank_hits(contents: Contents) -> tuple[list[Hit], list[Hit]]:
    """Numbers each waiting hit within its signature, once the corpus and all earlier programs are judged.

    Returns the hits to examine, and those that are left unexamined. It takes the latter out of `contents`.
    """
    totals = contents.totals
    ready = [hit for hit in contents.hits if hit.step is Step.WAITING and hit.position < totals.done.frontier]
    if not ready or contents.unchecked:
        return [], []
    known = contents.known_causes
    unknown: dict[str, list[Hit]] = defaultdict(list)
    for hit in contents.hits:
        if hit.step is not Step.WAITING and not is_known(hit.cause, known):
            unknown[hit.group].append(hit)
    chosen: list[Hit] = []
    left: list[Hit] = []
    held: set[str] = set()
    for hit in in_order(ready):
        rank = totals.group_sizes.get(hit.group, 0) + 1
        examine = (
            None if hit.group in held else _decide(hit, rank, unknown[hit.group], totals.bounds.fail_fast)
        )
        if examine is None:
            held.add(hit.group)
            continue
        hit.rank = totals.group_sizes[hit.group] = rank
        if examine:
            hit.step = Step.FINAL if hit.harness else Step.CHOSEN
            unknown[hit.group].append(hit)
        (chosen if examine else left).append(hit)
    contents.drop(left)
    return chosen, left


def _decide(hit: Hit, rank: int, unknown: list[Hit], fail_fast: bool) -> bool | None:
    """Whether to examine the hit, or None if that depends on examinations that have not ended.

    `unknown` are the earlier hits of its signature that have proved to be new, or may yet. The decision looks
    only at those whose rank is at most half of this hit's. It need not wait for the later ones, so several
    workers can examine hits of one signature at once.
    """
    if hit.is_gain:
        return rank <= _GAINS
    if hit.first.cause is not None:
        return True  # The target has named its bug, so there is little left to do.
    earlier = [each for each in unknown if 2 * each.rank <= rank]
    if isqrt(rank) ** 2 == rank and not fail_fast:
        return True
    enough = 1 if fail_fast or has_specific_message(hit.signature) else _ENOUGH
    finished = sum(each.step is Step.FINAL for each in earlier)
    if len(earlier) >= enough:
        return False if finished >= enough else None
    if len(earlier) < _ENOUGH_ALIKE or not hit.signature.culprit.is_pass:
        return True
    return not _are_alike([each.cause for each in earlier]) if finished == len(earlier) else None


def _are_alike(causes: list[Cause | None]) -> bool:
    first, *others = causes
    return first is not None and all(each is not None and are_one_bug(first, each) for each in others)
