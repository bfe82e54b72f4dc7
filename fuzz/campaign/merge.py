"""Joins the folders of a campaign's shards into one."""

import shutil
from dataclasses import replace
from itertools import combinations
from operator import attrgetter
from pathlib import Path

from fuzz.campaign.state import Contents, Totals
from fuzz.campaign.store.folder import hold, read_campaign
from fuzz.campaign.store.pages import lasting_baseline, overview_of, read_baseline, write_pages
from fuzz.campaign.store.publisher import Publisher
from fuzz.corpus.check import Status
from fuzz.corpus.files import require_writable_corpus
from fuzz.errors import SetupError, machine_errors
from fuzz.results.finding import UNEXAMINED, CheckedCase
from fuzz.results.overview import Overview
from fuzz.results.timeline import side_by_side

_TIMELINE_STEPS = 240
_BY_SEVERITY = (
    None,
    Status.SKIPPED,
    Status.PASSED,
    Status.FIXED,
    Status.KNOWN,
    Status.INVALID,
    Status.FAILED,
)


def merge_campaigns(folders: list[Path], out: Path, corpus: Path | None, baseline: Path | None) -> Overview:
    """Writes the merged campaign to `out`, and changes none of the given folders. Raises `SetupError`."""
    out = out.absolute()
    with machine_errors():
        parts = [(folder, read_campaign(folder)) for folder in folders]
        earlier = read_baseline(baseline)
        _check_fit(parts)
        if corpus:
            require_writable_corpus(corpus)
        merged = _join([contents for _, contents in parts])
        with hold(out) as journal:
            if journal.load():
                raise SetupError(f"{out} already holds a campaign; give another --out")
            publisher = Publisher(out, corpus.absolute() if corpus else None, merged)
            for saved in filter(Path.is_dir, (folder / UNEXAMINED for folder in folders)):
                shutil.copytree(saved, out / UNEXAMINED, dirs_exist_ok=True)
            publisher.add_to_corpus(merged)
            publisher.write(merged)
            overview = overview_of(merged, out, lasting_baseline(out, earlier))
            write_pages(overview)
            journal.create(merged)
    return overview


def _check_fit(parts: list[tuple[Path, Contents]]) -> None:
    for (first, one), (second, other) in combinations(parts, 2):
        if difference := other.totals.identity.difference(one.totals.identity):
            raise SetupError(f"cannot merge {second} with {first}: it has {difference}")
        if any(mine.overlaps(theirs) for mine in one.totals.shards for theirs in other.totals.shards):
            raise SetupError(f"cannot merge {second} with {first}: they tested the same programs")


def _join(parts: list[Contents]) -> Contents:
    all_totals = [part.totals for part in parts]
    shards = sorted((shard for each in all_totals for shard in each.shards), key=attrgetter("number", "seed"))
    totals = Totals(
        all_totals[0].identity, tuple(shards), min(each.started for each in all_totals), merged=True
    )
    totals.finished = all(each.finished for each in all_totals)
    totals.deadline_reached = any(each.deadline_reached for each in all_totals)
    for each in all_totals:
        totals.tally.add(each.tally)
        totals.usage.add_parallel(each.usage)
        for group, size in each.group_sizes.items():
            totals.group_sizes[group] = totals.group_sizes.get(group, 0) + size
    hits = [replace(hit, corpus_case=None) for part in parts for hit in part.hits]
    # Every shard checks the whole corpus. The worst result of each case stands.
    checked = sorted((case for part in parts for case in part.cases), key=_severity)
    cases = {case.path: case for case in checked}
    timeline = side_by_side([part.timeline for part in parts], _TIMELINE_STEPS)
    return Contents(totals, hits, [cases[path] for path in sorted(cases)], timeline)


def _severity(case: CheckedCase) -> int:
    return _BY_SEVERITY.index(case.status)
