"""Joins the folders of a campaign's shards into one."""

from dataclasses import replace
from itertools import combinations
from operator import attrgetter
from pathlib import Path

from fuzz.campaign.folder import disk_errors, hold, read_campaign
from fuzz.campaign.journal import Contents
from fuzz.campaign.pages import overview_of, read_baseline, write_pages
from fuzz.campaign.publisher import Publisher
from fuzz.campaign.records import Ledger
from fuzz.corpus.check import Status
from fuzz.errors import SetupError
from fuzz.report.overview import CheckedCase, Overview
from fuzz.report.timeline import side_by_side

_TIMELINE_STEPS = 240


def merge_campaigns(folders: list[Path], out: Path, corpus: Path | None, baseline: Path | None) -> Overview:
    """No compiler runs, and the given folders stay as they are. Raises `SetupError`."""
    out = out.absolute()
    with disk_errors():
        parts = [(folder, read_campaign(folder)) for folder in folders]
        earlier = read_baseline(baseline)
        _check_fit(parts)
        merged = _join([contents for _, contents in parts])
        with hold(out) as journal:
            if journal.load():
                raise SetupError(f"{out} already holds a campaign; give another --out")
            publisher = Publisher(out, corpus.absolute() if corpus else None)
            publisher.add_to_corpus(merged)
            publisher.write(merged)
            overview = overview_of(merged, out, earlier)
            write_pages(overview)
            journal.create(merged)
    return overview


def _check_fit(parts: list[tuple[Path, Contents]]) -> None:
    for (first, one), (second, other) in combinations(parts, 2):
        if difference := other.ledger.setting.difference(one.ledger.setting):
            raise SetupError(f"cannot merge {second} with {first}: it has {difference}")
        if any(mine.overlaps(theirs) for mine in one.ledger.shares for theirs in other.ledger.shares):
            raise SetupError(f"cannot merge {second} with {first}: they tested the same programs")


def _join(parts: list[Contents]) -> Contents:
    ledgers = [part.ledger for part in parts]
    shares = sorted((share for each in ledgers for share in each.shares), key=attrgetter("shard", "seed"))
    ledger = Ledger(ledgers[0].setting, tuple(shares), min(each.started for each in ledgers), merged=True)
    ledger.finished = all(each.finished for each in ledgers)
    for each in ledgers:
        ledger.tally.add(each.tally)
        ledger.usage.add_parallel(each.usage)
        for group, size in each.group_sizes.items():
            ledger.group_sizes[group] = ledger.group_sizes.get(group, 0) + size
    hits = [replace(hit, corpus_case=None) for part in parts for hit in part.hits]
    # Every shard checks the whole corpus. The worst result of each case stands.
    checked = sorted((case for part in parts for case in part.cases), key=_severity)
    cases = {case.path: case for case in checked}
    timeline = side_by_side([part.timeline for part in parts], _TIMELINE_STEPS)
    return Contents(ledger, hits, [cases[path] for path in sorted(cases)], timeline)


def _severity(case: CheckedCase) -> int:
    return (None, Status.PASSED, Status.FIXED, Status.KNOWN, Status.INVALID, Status.FAILED).index(case.status)
