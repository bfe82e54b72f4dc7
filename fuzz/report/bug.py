"""The bug report: Markdown that is ready to paste into a tracker."""

import platform
import shlex
from collections.abc import Iterator
from pathlib import Path

from fuzz.failure import COMPARED, Kind
from fuzz.generate.core.profile import Profile
from fuzz.results.finding import Evidence, Finding, Stage
from fuzz.results.identity import Identity
from fuzz.text.escaping import code, code_block, table, words
from fuzz.text.quantities import counted


def bug_report(finding: Finding, identity: Identity) -> str:
    return "\n\n".join(_paragraphs(finding, identity)) + "\n"


def reproducing_command(finding: Finding, identity: Identity) -> str:
    case = finding.evidence.case
    if not case.text and case.seed is not None:
        usual = identity.profile == Profile().as_table()
        return f"mica-fuzz gen --seed {case.seed}" + (
            "" if usual else "  # add the campaign's --profile and --size"
        )
    command = ["mica-fuzz", "check", str(finding.case)]
    command += [f"--input={text}" for text in finding.evidence.unrecorded_inputs]
    for fault in identity.faults:
        command += "--fault", fault
    for target in identity.targets if identity.targets != ("mica",) else ():
        command += "--target", target
    # A shrunk case of worse code records what the old build did, and so needs it no more.
    if (
        identity.against
        and finding.signature.kind in COMPARED
        and (finding.program is None or not case.minimums)
    ):
        command += "--against", identity.against
    for name in identity.waived:
        command += "--waive", name
    return shlex.join(command)


def provenance(finding: Finding) -> str:
    evidence = finding.evidence
    parts = [f"{counted(evidence.tokens, 'token')}, {evidence.stage}"]
    if neighbours := evidence.case.neighbours:
        parts.insert(0, f"{len(neighbours) + 1} programs in one build")
    if finding.ancestor:
        parts.append(f"a variation of {Path(finding.ancestor).name}")
    elif evidence.stage is not Stage.CORPUS:
        parts.append(f"from seed {evidence.case.seed}")
    if finding.count > 1:
        alike = f" ({finding.unshrunk:,} not examined)" if finding.unshrunk else ""
        parts.append(f"seen {finding.count:,} times{alike}")
    return "; ".join(parts)


def markdown_title(finding: Finding) -> str:
    signature = finding.signature
    kind = signature.kind[0].upper() + signature.kind[1:]
    culprit = "" if signature.kind is Kind.HARNESS_ERROR else f" in {words(signature.culprit.name)}"
    detail = f": {code(signature.detail)}" if signature.detail else ""
    return f"{kind}{culprit}{detail}{' (flaky)' if finding.flaky else ''}"


def culprit_heading(finding: Finding) -> str:
    if finding.is_gain:
        return "Gained in"
    return "Guilty pass" if finding.signature.culprit.is_pass else "Culprit"


def markdown_witness(evidence: Evidence) -> str:
    witness = evidence.failure.witness
    return f"{words(str(witness.cell))}: {code(witness.message)}"


def markdown_duplicates(finding: Finding) -> Iterator[str]:
    if finding.likely_same_as:
        yield f"It may be the same bug as {', '.join(map(code, finding.likely_same_as))}."


def _paragraphs(finding: Finding, identity: Identity) -> Iterator[str]:
    evidence, signature = finding.evidence, finding.signature
    yield f"# {markdown_title(finding)}"
    yield markdown_witness(evidence)
    if finding.known is not None:
        yield f"Known failure: {words(finding.known)}"
    if finding.is_gain:
        yield "This fails nothing. Check that the change is sound: an unsound one often looks like a gain."
    yield from map(words, evidence.notes)
    yield from markdown_duplicates(finding)

    yield "## Program"
    yield from _program(evidence)

    yield "## Expected and actual"
    yield from _outcomes(evidence)

    yield f"## {culprit_heading(finding)}: {words(signature.culprit.name)}"
    for attachment in evidence.attachments:
        saved = f" (saved beside this report as {code(finding.path_of(attachment).name)})"
        yield f"{words(attachment.title)}{saved if attachment.suffix else ''}:"
        yield code_block(attachment.text, attachment.language)

    yield "## To reproduce"
    yield code_block(reproducing_command(finding, identity), "sh")
    listed = ", ".join(map(code, (identity.build, *identity.compilers)))
    yield f"Versions: {listed}, Python {platform.python_version()} on {platform.machine()}."
    if identity.against_version and signature.kind in COMPARED:
        yield f"The old build: {code(identity.against_version)}."
    yield f"The program: {provenance(finding)}."

    if finding.variants:
        yield "## Other programs that fail alike"
        yield "Nothing tells them apart from this bug, so they are counted with it. Try them after the fix."
    for path, variant in finding.variant_cases:
        other = "" if variant.failure.signature == signature else f", {words(str(variant.failure.signature))}"
        yield f"{code(path.name)}, from seed {variant.case.seed}{other}, {markdown_witness(variant)}"
        yield from _program(variant)


def _program(evidence: Evidence) -> Iterator[str]:
    if neighbours := evidence.case.neighbours:
        yield f"This is the first of {len(neighbours) + 1} programs in one build. The case has them all."
    yield code_block(evidence.case.text, "pascal")
    yield f"Input:\n\n{code_block(evidence.input)}" if evidence.input.strip() else "It needs no input."
    if evidence.case.passes:
        yield f"Order of passes: {code(','.join(evidence.case.passes))}"


def _outcomes(evidence: Evidence) -> Iterator[str]:
    if evidence.expected:
        yield f"Expected, from the reference:\n\n{code_block(evidence.expected)}"
    for actual, cells in evidence.actual_outputs.items():
        yield f"Actual, from {', '.join(map(words, cells))}:\n\n{code_block(actual)}"
    by_result: dict[str, list[str]] = {}
    for outcome in evidence.cells:
        passed = "compiled, not run" if outcome.only_compiled else "as expected"
        result = passed if outcome.problem is None else code(outcome.problem)
        by_result.setdefault(result, []).append(words(str(outcome.cell)))
    if by_result:
        yield table(("Cells", "Result"), [(", ".join(cells), result) for result, cells in by_result.items()])
