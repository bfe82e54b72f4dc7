"""The Markdown summary for a CI job's page."""

from collections.abc import Iterator

from fuzz.report.bug import (
    markdown_duplicates,
    markdown_title,
    markdown_witness,
    provenance,
    reproducing_command,
)
from fuzz.report.facts import EXPLANATIONS, facts
from fuzz.report.story import story
from fuzz.results.overview import Overview
from fuzz.text.escaping import code, code_block, table, words

# These limits keep the summary under 1 MiB, above which GitHub drops it.
_MOST_ITEMS = 30
_LONGEST_PROGRAM = 3000


def job_summary(overview: Overview) -> str:
    return "\n\n".join(_paragraphs(overview)) + "\n"


def _paragraphs(overview: Overview) -> Iterator[str]:
    yield f"# mica-fuzz: {overview.verdict}"
    yield " ".join(map(words, story(overview)))
    if overview.baseline and (changes := list(_changes(overview))):
        yield _list(changes)
    remarks = [f"- **Error:** {code(error)}" for error in overview.errors]
    remarks += [f"- **Warning:** {code(warning)}" for warning in overview.warnings]
    if remarks:
        yield _list(remarks)
    shown = [*overview.first_seen, *overview.seen_before, *overview.gains]
    for finding in shown[:_MOST_ITEMS]:
        evidence = finding.evidence
        yield f"## {markdown_title(finding)}{' (seen before)' * overview.was_seen_before(finding)}"
        yield markdown_witness(evidence)
        yield from markdown_duplicates(finding)
        if len(evidence.case.text) <= _LONGEST_PROGRAM:
            yield code_block(evidence.case.text, "pascal")
        yield f"{provenance(finding)}. Full report: {code(str(finding.report.relative_to(overview.folder)))}"
        yield code_block(reproducing_command(finding, overview.identity), "sh")
    if shown[_MOST_ITEMS:]:
        yield f"`index.html` has {len(shown) - _MOST_ITEMS:,} more."
    if known := overview.known_findings:
        yield "## Known failures"
        yield _list(
            [f"- {markdown_title(each)}, count {each.count:,}: {code(each.known or '')}" for each in known]
        )
    yield "## What was tested"
    yield table(
        ("", "This campaign", "Meaning"),
        [(label, code(text), EXPLANATIONS.get(label, "")) for label, text in facts(overview).items()],
    )
    if shares := overview.tally.counter_shares:
        rows = [(code(name), f"{share:.1%}") for name, share in shares.items()]
        yield table(("Counter", "Programs in which it fired at O3"), rows)


def _changes(overview: Overview) -> Iterator[str]:
    yield from (f"- **New:** {markdown_title(each)}" for each in overview.first_seen)
    yield from (f"- **Seen before:** {markdown_title(each)}" for each in overview.seen_before)
    yield from (f"- **Gone:** {code(each.finding.title)}: {each.fate}" for each in overview.gone)


def _list(items: list[str]) -> str:
    more = [f"- and {len(items) - _MOST_ITEMS:,} more"] if items[_MOST_ITEMS:] else []
    return "\n".join(items[:_MOST_ITEMS] + more)
