"""Writes a campaign's page: one HTML file that needs no network and runs no script."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fuzz.report import plots
from fuzz.report.bug import bug_report, culprit_heading, provenance, reproducing_command
from fuzz.report.facts import facts
from fuzz.results.finding import CellOutcome, Evidence
from fuzz.results.overview import Overview
from fuzz.text.escaping import printable
from fuzz.text.quantities import duration

_DIFF_LINES = {"+": "added", "-": "removed", "@": "hunk"}
_WIDEST_HEADINGS = 24
"""How many characters of column headings, with two for each gap, fit across a phone."""


@dataclass(frozen=True, slots=True)
class Matrix:
    """A finding's outcomes as a table, with backends along one side and levels along the other."""

    columns: list[str]
    rows: dict[str, list[CellOutcome | None]]


def html_page(overview: Overview) -> str:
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
        "bug_report": lambda finding: bug_report(finding, overview.identity),
        "likely_duplicates": lambda finding: [
            other for other in overview.findings if other.name in finding.likely_same_as
        ],
    }
    template = environment.get_template("page.html.jinja")
    return template.render(overview=overview, facts=facts(overview), plots=plots)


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
