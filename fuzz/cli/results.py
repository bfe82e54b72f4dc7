"""Prints the results of the commands that work on cases or on campaigns."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import click

from fuzz.corpus.check import CaseResult, Status
from fuzz.errors import SetupError
from fuzz.report.document import summary_document
from fuzz.report.terminal import terminal_summary
from fuzz.results.overview import Overview
from fuzz.text.escaping import one_line, printable
from fuzz.text.quantities import counted

_EXIT_STATUS = {Status.INVALID: 2, Status.FAILED: 1}


def print_summary(overview: Overview, as_json: bool) -> None:
    click.echo(json.dumps(summary_document(overview), indent=2) if as_json else terminal_summary(overview))


def show_and_exit(results: Iterable[CaseResult], as_json: bool, words: Mapping[Status, str] = {}) -> NoReturn:
    """Prints each case's result and the totals. `words` has the command's own names for statuses."""
    seen = []
    for result in results:
        seen.append(result)
        if result.status is Status.INVALID:
            click.echo(printable("\n".join(result.problems)), err=True)
        elif not as_json and (result.problems or result.notes):
            click.echo(one_line(f"{result.path}: {words.get(result.status, result.status)}"))
            for line in result.notes + result.problems:
                click.echo(f"  {one_line(line)}")
            if result.report:
                click.echo(one_line(f"  report: {result.report}"))
    counts = Counter(result.status for result in seen)
    if as_json:
        totals = {status.name.lower(): counts[status] for status in Status}
        click.echo(json.dumps(totals | {"cases": [_document(result) for result in seen]}, indent=2))
    else:
        parts = (f"{counts[status]} {words.get(status, status)}" for status in Status if counts[status])
        click.echo(f"{counted(len(seen), 'case')}: {', '.join(parts)}")
    if counts.keys() == {Status.SKIPPED} and Status.SKIPPED not in words:
        raise SetupError("nothing was tested: every case was skipped")
    sys.exit(max(_EXIT_STATUS.get(status, 0) for status in counts))


def _document(result: CaseResult) -> dict[str, Any]:
    failures = [
        {
            "kind": failure.signature.kind,
            "pass": failure.signature.culprit.name if failure.signature.culprit.is_pass else None,
            "culprit": failure.signature.culprit.name,
            "cells": [str(cell) for cell in failure.cells],
            "message": failure.witness.message,
        }
        for failure in result.failures
    ]
    return {
        "path": str(result.path),
        "status": result.status.name.lower(),
        "problems": result.problems,
        "notes": result.notes,
        "failures": failures,
        "counters": result.counters,
        "report": result.report and str(result.report),
    }
