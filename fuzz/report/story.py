"""The few plain sentences under the verdict: what ran, what it was compared with, and how much that means."""

from collections.abc import Iterator

from fuzz.results.overview import Overview
from fuzz.text.quantities import counted, duration, ratio

_FEW_PROGRAMS = 1000
"""A campaign of this size finds the plain bugs, but few of those that need a rare program."""
_LARGE_SHARE = 0.25


def story(overview: Overview) -> list[str]:
    return [_what_ran(overview), _compared_with(overview), _health(overview)]


def _what_ran(overview: Overview) -> str:
    tally, checked = overview.tally, sum(overview.corpus_counts.values())
    tested = [counted(tally.programs, "program")]
    if extra := tally.screened_programs + tally.screened_variations:
        tested.append(f"{extra:,} more in only a build or two each")
    tested += [counted(checked, "corpus case")] * bool(checked)
    compilers = _listed(overview.identity.compilers)
    return f"In {duration(overview.usage.seconds)} it tested {compilers} with {_listed(tested)}."


def _compared_with(overview: Overview) -> str:
    parts = ["Every run was compared with the reference interpreter"]
    if old := overview.identity.against_version:
        parts.append(f"the code with that of {old}")
    if overview.baseline:
        parts.append(f"the findings and counters with those of the campaign in {overview.baseline.folder}")
    return ", and ".join(parts) + "."


def _health(overview: Overview) -> str:
    if reasons := list(_reasons_for_doubt(overview)):
        return f"The campaign was too thin to rule much out: {', and '.join(reasons)}."
    return "The campaign was healthy: it came to its end, and most of its programs ran to a clear result."


def _reasons_for_doubt(overview: Overview) -> Iterator[str]:
    tally, baseline = overview.tally, overview.baseline
    if overview.untested:
        yield "some of it tested nothing"
    if not overview.finished:
        yield "it did not come to its end"
    if tally.programs < _FEW_PROGRAMS:
        yield f"it had fewer than {_FEW_PROGRAMS:,} programs"
    elif baseline and tally.programs < baseline.programs / 2:
        yield f"it had less than half of the baseline's {baseline.programs:,} programs"
    for count, trouble in (
        (tally.failing, "failed"),
        (tally.inconclusive + tally.cut_short, "could not be judged in full"),
    ):
        if (share := ratio(count, tally.programs)) >= _LARGE_SHARE:
            yield f"{min(share, 1):.0%} of its programs {trouble}"


def _listed(parts: list[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
