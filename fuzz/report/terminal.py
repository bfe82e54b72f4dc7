"""The summary at the end of a campaign, as plain text. The verdict comes last, where the eye is."""

from collections.abc import Iterator

from fuzz.report.bug import provenance
from fuzz.report.facts import facts
from fuzz.report.marking import marking_command
from fuzz.report.story import story
from fuzz.results.finding import Finding
from fuzz.results.overview import Overview
from fuzz.text.escaping import one_line


def terminal_summary(overview: Overview) -> str:
    return "\n".join(map(one_line, _lines(overview)))


def _lines(overview: Overview) -> Iterator[str]:
    yield from _aligned(facts(overview))
    if shares := overview.tally.counter_shares:
        yield ""
        yield "Programs in which each counter fired at O3"
        yield from _aligned({f"  {name}": f"{share:4.0%}" for name, share in shares.items()})
    if overview.gone:
        yield ""
        yield from (
            f"gone: {each.finding.title} [{each.finding.name}]: {each.fate}" for each in overview.gone
        )
    if overview.identity.focus and (unreached := overview.tally.branches.unreached):
        yield ""
        yield "Branches on the changed lines that nothing reached"
        yield from (f"  {branch}" for branch in unreached)
    for finding in (*overview.known_findings, *overview.gains, *overview.seen_before, *overview.first_seen):
        witness = finding.evidence.failure.witness
        yield ""
        yield f"{_label(finding, overview)}: {finding.title} [{provenance(finding)}]"
        yield f"  {witness.cell}: {witness.message}" if finding.known is None else f"  {finding.known}"
        if finding.likely_same_as:
            yield f"  may be the same bug as {', '.join(finding.likely_same_as)}"
        yield f"  case    {finding.case}"
        yield f"  report  {finding.report}"
        yield from (f"  source  {finding.path_of(attachment)}" for attachment in finding.evidence.files)
        if command := marking_command(finding, overview.identity):
            yield f"  mark    {command}"
    yield ""
    yield from (f"warning: {warning}" for warning in overview.warnings)
    yield from (f"error: {error}" for error in overview.errors)
    yield from story(overview)
    yield f"{overview.verdict}. See {overview.folder / 'index.html'}"


def _label(finding: Finding, overview: Overview) -> str:
    if finding.is_new:
        return "SEEN BEFORE" if overview.was_seen_before(finding) else "NEW"
    return "gain" if finding.is_gain else "known"


def _aligned(rows: dict[str, str]) -> Iterator[str]:
    width = max(map(len, rows))
    return (f"{label:{width}}  {text}" for label, text in rows.items())
