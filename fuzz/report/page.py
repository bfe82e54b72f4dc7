"""Writes a campaign's page: one HTML file that needs no network and runs no script."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fuzz.report import plots
from fuzz.report.bug import bug_report, culprit_heading, named_attachments, provenance, reproducing_command
from fuzz.report.facts import EXPLANATIONS, facts
from fuzz.report.marking import marking_command
from fuzz.report.story import story
from fuzz.results.finding import CellOutcome, Evidence
from fuzz.results.overview import Overview
from fuzz.text.escaping import printable
from fuzz.text.quantities import duration

_DIFF_LINES = {"+": "added", "-": "removed", "@": "hunk"}
_MOST_CARDS = 10
"""A section shows this many findings in full. The others get a row that links to their reports."""
_WIDEST_HEADINGS = 24
"""How many characters of column headings, with two for each gap, fit across a phone."""


@dataclass(frozen=True, slots=True)
class Matrix:
    """A finding's outcomes as a table, with backends along one side and levels along the other."""

    columns: list[str]
    rows: dict[str, list[CellOutcome | None]]


def html_page(overview: Overview) -> str:
    by_name = {finding.name: finding for finding in overview.findings}
    sections = [
        ("new", "New findings", overview.first_seen),
        ("old", "Seen before", overview.seen_before),
        ("gains", "Gains over the old build", overview.gains),
        ("known", "Known failures", overview.known_findings),
    ]
    cards = {finding.name for _, _, findings in sections for finding in findings[:_MOST_CARDS]}
    environment = Environment(
        loader=PackageLoader("fuzz.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters |= {
        "diff_class": lambda line: _DIFF_LINES.get(line[:1], ""),
        "culprit_heading": culprit_heading,
        "duration": duration,
        "matrix": _matrix,
        "provenance": provenance,
        "command": lambda finding: reproducing_command(finding, overview.identity),
        "attachments": named_attachments,
        "bug_report": lambda finding: bug_report(finding, overview.identity),
        "marking_command": lambda finding: marking_command(finding, overview.identity),
        "likely_duplicates": lambda finding: [by_name[name] for name in finding.likely_same_as],
        "link": lambda finding: (
            f"#{finding.name}" if finding.name in cards else f"findings/{finding.report.name}"
        ),
    }
    template = environment.get_template("page.html.jinja")
    return template.render(
        overview=overview,
        facts=facts(overview),
        explanations=EXPLANATIONS,
        story=story(overview),
        plots=plots,
        sections=sections,
        cards=cards,
    )


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _matrix(evidence: Evidence) -> Matrix:
    outcomes = {(outcome.cell.backend, outcome.cell.level): outcome for outcome in evidence.cells}
    rows = list(dict.fromkeys(backend for backend, _ in outcomes))
    columns = list(dict.fromkeys(level for _, level in outcomes))
    if sum(len(level) + 2 for level in columns) > _WIDEST_HEADINGS:
        rows, columns = columns, rows
        outcomes = {(level, backend): outcome for (backend, level), outcome in outcomes.items()}
    return Matrix(columns, {row: [outcomes.get((row, column)) for column in columns] for row in rows})
