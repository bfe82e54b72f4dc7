"""The Markdown summary for a CI job's page."""

from collections.abc import Iterator

from fuzz.report.bug import (
    markdown_duplicates,
    markdown_title,
    markdown_witness,
    provenance,
    reproducing_command,
)
from fuzz.report.facts import facts
from fuzz.results.overview import Overview
from fuzz.text.escaping import code, code_block, table

# GitHub drops a step's summary if it is larger than 1 MiB.
_MOST_ITEMS = 30
_LONGEST_PROGRAM = 3000


def job_summary(overview: Overview) -> str:
    return "\n\n".join(_paragraphs(overview)) + "\n"


def _paragraphs(overview: Overview) -> Iterator[str]:
    yield f"# mica-fuzz: {overview.verdict}"
    remarks = [f"- **Error:** {code(error)}" for error in overview.errors]
    remarks += [f"- **Warning:** {code(warning)}" for warning in overview.warnings]
    if remarks:
        yield _list(remarks)
    shown = [*overview.new_findings, *overview.gains]
    for finding in shown[:_MOST_ITEMS]:
        evidence = finding.evidence
        yield f"## {markdown_title(finding)}"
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
    yield table(("", "This campaign"), [(label, code(text)) for label, text in facts(overview).items()])
    if shares := overview.tally.counter_shares:
        rows = [(code(name), f"{share:.1%}") for name, share in shares.items()]
        yield table(("Counter", "Programs in which it fired at O3"), rows)


def _list(items: list[str]) -> str:
    more = [f"- and {len(items) - _MOST_ITEMS:,} more"] if items[_MOST_ITEMS:] else []
    return "\n".join(items[:_MOST_ITEMS] + more)
