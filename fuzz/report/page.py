"""The morning's page: one HTML file that needs no network and runs no script."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fuzz.quantities import duration
from fuzz.report import plots
from fuzz.report.bug import provenance, reproducing_command
from fuzz.report.facts import facts
from fuzz.report.text import printable
from fuzz.results.finding import CellOutcome, Evidence
from fuzz.results.overview import Overview

_DIFF_LINES = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True, slots=True)
class Matrix:
    levels: list[str]
    rows: dict[str, list[CellOutcome | None]]
    """By backend."""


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
        "duration": duration,
        "matrix": _matrix,
        "provenance": provenance,
        "command": lambda finding: reproducing_command(finding, overview.identity),
    }
    template = environment.get_template("page.html.jinja")
    return template.render(overview=overview, facts=facts(overview), plots=plots)


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _matrix(evidence: Evidence) -> Matrix:
    outcomes = {(outcome.cell.backend, outcome.cell.level): outcome for outcome in evidence.cells}
    levels = list(dict.fromkeys(level for _, level in outcomes))
    return Matrix(
        levels, {backend: [outcomes.get((backend, level)) for level in levels] for backend, _ in outcomes}
    )
