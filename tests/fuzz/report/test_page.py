import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest

from fuzz.report.page import html_page
from fuzz.report.text import printable
from fuzz.results.baseline import Baseline, Rate
from fuzz.results.tally import Tally, Usage

# The page's own policy forbids scripts, so another page holds it in a frame and measures it.
INSPECTOR = """<!DOCTYPE html><pre id="seen"></pre><iframe src="index.html" width="1200"></iframe><script>
onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
  const top = query => page.querySelector(query).getBoundingClientRect().top;
  document.getElementById("seen").textContent = JSON.stringify({
    title: page.title,
    foreign: all("script, #injected, [src], link").length,
    tops: ["#verdict", "#new .finding", "#known .finding", "#plots"].map(top),
    program: page.querySelector("#new .program").textContent,
    matrix: all("#new .matrix tr").map(row => [...row.cells].map(cell => cell.textContent)),
    culprit: page.querySelector("#new .culprit").textContent,
    added: all("#new .diff .added").map(line => line.textContent),
    plots: all("figure").filter(each => each.querySelector("svg").getBBox().height > 10).map(each => each.id),
    dropped: all(".dropped code").map(each => each.textContent),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
};
</script>"""


def test_the_page_in_a_browser(overview, tmp_path):
    browser = shutil.which("chromium")
    if browser is None:
        pytest.skip("chromium is not installed")
    overview.baseline = Baseline(tmp_path, (Rate("hoisted", 0.9, 0.3, 2.0, 1.0, True),), True)
    (tmp_path / "index.html").write_text(html_page(overview), "utf-8")
    (tmp_path / "inspector.html").write_text(INSPECTOR)
    command = [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    command += [
        "--disable-background-networking",
        "--disable-component-update",
        "--allow-file-access-from-files",
    ]
    command += [f"--user-data-dir={tmp_path / 'profile'}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    command += ["--dump-dom", (tmp_path / "inspector.html").as_uri()]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    seen = json.loads(unescape(re.search(r'<pre id="seen">(.*?)</pre>', dump)[1]))
    tops = seen.pop("tops")
    assert tops == sorted(set(tops))
    assert seen == {
        "title": "1 new finding in 900 programs · mica-fuzz",
        "foreign": 0,
        "program": printable(overview.findings[1].evidence.case.text),
        "matrix": [["", "O0", "O2"], ["x86", "ok", "fails"], ["llvm", "ok", "fails"]],
        "culprit": "gvn",
        "added": ["+new\n"],
        "plots": ["throughput", "findings-over-time", "counters", "traps", "grammar"],
        "dropped": ["hoisted"],
        "overflows": False,
    }


def test_the_page_needs_nothing_else_and_escapes_text(overview):
    page = html_page(overview)
    assert not re.search(r"<script|https?:|url\(|@import|\x00|\x1b", page)
    assert "&lt;/pre&gt;&lt;script&gt;" in page


def test_an_empty_campaign_has_a_page(overview):
    empty = replace(overview, tally=Tally(), usage=Usage(), timeline=[], findings=[], cases=[])
    assert "nothing was tested" in html_page(empty)
