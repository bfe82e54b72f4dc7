import json
import shlex
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from fuzz.report.bug import bug_report
from fuzz.report.document import summary_document
from fuzz.report.job import job_summary
from fuzz.report.junit import junit_xml
from fuzz.report.terminal import terminal_summary
from fuzz.text.escaping import printable


def rendered(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    return [token for block in blocks for token in (block, *(block.children or ()))]


@pytest.mark.parametrize("write", [job_summary, lambda night: bug_report(night.findings[1], night.identity)])
def test_programs_and_messages_stay_text_in_markdown(overview, awkward, write):
    tokens = rendered(write(overview))
    assert not {token.type for token in tokens} & {"html_inline", "html_block", "link_open", "em_open"}
    assert printable(overview.findings[1].evidence.case.text) in [token.content for token in tokens]
    spans = [token.content for token in tokens if token.type == "code_inline" and "script" in token.content]
    assert len(spans) >= 3
    assert all(printable(awkward) in span for span in spans)


def test_the_bug_report_has_all_that_a_maintainer_needs(overview):
    finding = overview.findings[1]
    report = bug_report(finding, overview.identity)
    assert report.startswith("# Wrong output in gvn")
    for part in ("1 2", "expected 3", "Actual, from x86-O2, llvm-O2", "| x86-O0, llvm-O0 | as expected |"):
        assert part in report
    for part in ("## Guilty pass: gvn", "mica-fuzz 0.1", "seed 12", "seen 7 times (4 not examined)"):
        assert part in report
    blocks = {token.info: token.content for token in rendered(report) if token.type == "fence"}
    assert blocks["diff"].endswith("+new\n")
    options = ["--fault", "a-fault", "--target", "mica", "--target", "my cc.toml"]
    assert shlex.split(blocks["sh"]) == ["mica-fuzz", "check", f"{finding.name}.mica", *options]


def test_junit_counts_failures_errors_and_known_failures(overview, awkward):
    root = ElementTree.fromstring(junit_xml(overview).encode())
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["5", "1", "1"]
    # Jenkins' schema refuses `skipped` on the root, and has it on each suite.
    assert "skipped" not in root.attrib and sum(int(suite.get("skipped")) for suite in root) == 1
    assert root.find(".//error").get("message") == printable(awkward)
    assert f"writeln('{printable(awkward)}')" in root.find(".//failure").text


def test_junit_is_not_green_if_nothing_was_tested(overview):
    overview.findings, overview.cases, overview.tally.runs = [], [], 0
    assert ElementTree.fromstring(junit_xml(overview).encode()).get("errors") == "1"


def test_the_terminal_gets_no_control_characters(overview):
    summary = terminal_summary(overview)
    assert all(line.isprintable() for line in summary.split("\n"))
    assert summary.split("\n")[-1].startswith("1 new finding in 900 programs")


def test_json_has_the_contracts_keys(overview):
    document = json.loads(json.dumps(summary_document(overview)))
    assert {"programs", "resumed", "inconclusive", "trapped", "statements", "cpu_seconds"} <= document.keys()
    new, known = document["findings"]
    assert (new["kind"], new["seed"], new["pass"], new["known"]) == ("wrong output", 12, "gvn", False)
    assert (new["case"], new["report"]) == (str(overview.findings[1].case), str(overview.findings[1].report))
    assert known["known"] is True
