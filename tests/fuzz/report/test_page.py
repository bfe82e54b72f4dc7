import json
import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

from fuzz.failure import Cell, Culprit, Kind
from fuzz.report.bug import bug_report
from fuzz.report.page import html_page
from fuzz.results.baseline import Baseline, EarlierFinding, Gone, Rate
from fuzz.results.finding import CellOutcome
from fuzz.results.tally import Tally, Usage, cell_key
from fuzz.results.timeline import Moment
from fuzz.text.escaping import printable

WIDTHS = (320, 390, 780, 1200)
LONG_LEVELS = ("O0-fast", "O3-fast", "O0-opt", "O3-opt", "O3-native", "Os-no-vectors")


@pytest.fixture
def busy(overview):
    """A long night with all that a page can show: warnings, a baseline, and findings with long names."""
    first = overview.findings[1]
    culprit = Culprit("aggressive-instcombine", is_pass=True)
    signature = replace(first.signature, kind=Kind.BELOW_MINIMUM, culprit=culprit, detail="loads_forwarded")
    message = f"bounds_checks_removed is 0 at line 12, in /{'long' * 40}/program.c"
    witness = replace(first.evidence.failure.witness, message=message)
    evidence = replace(
        first.evidence,
        failure=replace(first.evidence.failure, signature=signature, witness=witness),
        cells=tuple(CellOutcome(Cell("cc", "cc", level), "wrong") for level in LONG_LEVELS),
    )
    second = replace(first, name="second", evidence=evidence, count=1_234_567, likely_same_as=("new", "old"))
    overview.findings.append(second)
    rates = (
        Rate("hoisted", 0.9, 0.3, 2.0, 1.0, True),
        Rate("redundancies_numbered", 1, 1, 123.4, 125.6, False),
    )
    gone = Gone(EarlierFinding("gone", first.title, first.signature, (), ("a.mica",)), passes=False)
    overview.baseline = Baseline(str(overview.folder), 900, rates, False, frozenset({"second"}), (gone,))
    overview.finished, overview.usage.seconds, overview.timeline = False, 7100, [Moment(7100, 9e6, 7)]
    overview.tally.counter_programs.update(
        {"redundancies_numbered": 900, "pre: Eliminated loads and stores": 9}
    )
    overview.tally.productions.update(assignment=900, free_loop=300)
    overview.tally.cell_runs = Counter({cell_key(outcome.cell): 5 for outcome in first.evidence.cells})
    return overview


def inspect_in_browser(overview, folder):
    """Return what inspector.js measures, by width."""
    browser = shutil.which("chromium")
    if browser is None:
        pytest.skip("chromium is not installed")
    (folder / "index.html").write_text(html_page(overview), "utf-8")
    frames = "".join(f'<iframe src="index.html" width="{width}"></iframe>' for width in WIDTHS)
    script = Path(__file__).with_name("inspector.js").read_text()
    (folder / "outer.html").write_text(
        f'<!DOCTYPE html><pre id="seen"></pre>{frames}<script>{script}</script>'
    )
    command = [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    command += ["--disable-background-networking", "--disable-component-update", "--hide-scrollbars"]
    command += ["--allow-file-access-from-files", f"--user-data-dir={folder / 'profile'}"]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    command += ["--dump-dom", (folder / "outer.html").as_uri()]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    seen = json.loads(unescape(re.search(r'<pre id="seen">(.*?)</pre>', dump)[1]))
    return {width: seen[str(width)] for width in WIDTHS}


def test_the_page_is_complete_and_legible_from_a_phone_to_a_desktop(busy, tmp_path):
    assert busy.warnings and busy.errors
    seen = inspect_in_browser(busy, tmp_path)
    assert {width: each["faults"] for width, each in seen.items()} == {width: [] for width in WIDTHS}
    for each in seen.values():
        assert each["contents"] == {
            "title": f"{busy.verdict} · mica-fuzz",
            "foreign": 0,
            "order": ["verdict", "changes", "new", "old", "known", "baseline", "plots", "tested"],
            "backends": ["mica x86 at O0, O2; mica llvm at O0, O2"],
            "programs": [printable(finding.evidence.case.text) for finding in busy.new_findings],
            "matrices": [
                [["", "O0", "O2"], ["x86", "ok", "fails"], ["llvm", "ok", "fails"]],
                [["", "cc"], *([level, "fails"] for level in LONG_LEVELS)],
            ],
            "culprits": ["gvn", "aggressive-instcombine"],
            "added": ["+new\n", "+new\n"],
            "reports": [bug_report(one, busy.identity) for one in (*busy.new_findings, *busy.known_findings)],
            "likely": [["second", "new"], ["second", "old"]],
            "plots": ["throughput", "findings-over-time", "counters", "traps", "grammar"],
            "dropped": ["hoisted"],
        }


def test_the_page_needs_nothing_else_and_escapes_text(busy):
    page = html_page(busy)
    assert not re.search(r"<script|https?:|url\(|@import|\x00|\x1b", page)
    assert "&lt;/pre&gt;&lt;script&gt;" in page


def test_plots_and_tables_without_data_are_left_out(overview):
    overview.tally, overview.baseline = Tally(programs=3, cells=3), Baseline("before", 3, (), True)
    page = html_page(overview)
    assert re.findall(r'<figure[^>]* id="(.*?)"', page) == ["throughput", "findings-over-time"]
    assert "has no counters" in page and "Per program" not in page


def test_an_empty_campaign_has_a_page(overview):
    empty = replace(overview, tally=Tally(), usage=Usage(), timeline=[], findings=[], cases=[])
    assert "nothing was tested" in html_page(empty)
