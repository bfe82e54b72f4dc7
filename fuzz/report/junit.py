"""The campaign as JUnit XML: a test for the generated programs, for each corpus case and for each finding."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fuzz.corpus.check import Status
from fuzz.report.bug import bug_report
from fuzz.report.facts import facts
from fuzz.results.finding import Finding
from fuzz.results.overview import Overview
from fuzz.text.escaping import printable


def junit_xml(overview: Overview) -> str:
    root = Element("testsuites", name="mica-fuzz", time=f"{overview.usage.seconds:.3f}")
    _generated(SubElement(root, "testsuite", name="campaign", time=root.attrib["time"]), overview)
    _corpus(SubElement(root, "testsuite", name="corpus"), overview)
    counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for parent in (root, *root):
        parent.attrib |= {name: str(len(list(parent.iter(tag)))) for name, tag in counts.items()}
    del root.attrib["skipped"]  # Jenkins' schema has it only for a single suite.
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _generated(suite: Element, overview: Overview) -> None:
    test = _test(suite, "generated programs")
    if overview.untested:
        _child(test, "error", "; ".join(overview.untested))
    lines = [overview.verdict, *overview.warnings, *(": ".join(fact) for fact in facts(overview).items())]
    SubElement(test, "system-out").text = printable("\n".join(lines))
    for finding in overview.findings:
        if finding.program is not None:
            _finding(_test(suite, f"{finding.title} ({finding.name})"), finding, overview)


def _corpus(suite: Element, overview: Overview) -> None:
    findings = {
        id(evidence): each for each in overview.findings if each.program is None for evidence in each.programs
    }
    for case in overview.cases:
        test = _test(suite, case.path)
        if finding := findings.get(id(case.evidence)):
            _finding(test, finding, overview)
        elif case.status is Status.INVALID:
            _child(test, "error", "; ".join(case.problems))
        elif case.status is Status.FIXED:
            SubElement(test, "system-out").text = "It is marked as a known failure, but now passes."
        elif case.status is Status.SKIPPED:
            _child(test, "skipped", "; ".join(case.problems))
        elif case.status is Status.FAILED:
            _child(test, "skipped", "it meets a known bug that another case is marked for")
        elif case.status is None:
            _child(test, "skipped", "the campaign ended before it was checked")


def _finding(test: Element, finding: Finding, overview: Overview) -> None:
    if finding.is_gain:
        SubElement(test, "system-out").text = printable(bug_report(finding, overview.identity))
    elif finding.is_new:
        failure = _child(test, "failure", f"{finding.title}: {finding.evidence.failure.witness.message}")
        failure.set("type", finding.signature.kind.value)
        failure.text = printable(bug_report(finding, overview.identity))
    else:
        _child(test, "skipped", f"known failure: {finding.known}")


def _test(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=f"mica-fuzz.{suite.get('name')}", name=printable(name))


def _child(test: Element, tag: str, message: str) -> Element:
    return SubElement(test, tag, message=printable(message))
