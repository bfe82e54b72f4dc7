"""The bug report: Markdown that is ready to paste into a tracker.

Its commands name files from the report's own folder, so they work wherever that folder is moved to.
"""

import platform
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fuzz.failure import COMPARED, Kind
from fuzz.generate.core.profile import Profile
from fuzz.results.finding import Evidence, Finding, Stage
from fuzz.results.identity import Identity
from fuzz.targets.base import LINK, TITLE, Attachment
from fuzz.text.escaping import code, code_block, table, words
from fuzz.text.quantities import counted

COPIED = "The case is copied beside this report."
_TAG = r"\[(?:[A-Za-z0-9 ]|->?)+\]"
"""The name of a pass, at the start of a title."""
_PLAIN_WORD = re.compile(
    rf"(?!.*(?:www\.|://))[(+-]*[A-Za-z0-9](?:[A-Za-z0-9/.,:;()'=+?!-]|_(?=[A-Za-z0-9]))*|:|{_TAG}"
)
_WORD = re.compile(rf"{_TAG}(?!\S)|\S+")
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][\w.+-]*", re.ASCII)


def bug_report(finding: Finding, identity: Identity) -> str:
    return "\n\n".join(_paragraphs(finding, identity)) + "\n"


def reproducing_command(finding: Finding, identity: Identity, *, beside: bool = False) -> str:
    """The command works in the campaign's folder, or with `beside` in the report's own."""
    case = finding.evidence.case
    if not case.text and case.seed is not None:
        usual = identity.profile == Profile().as_table()
        return f"mica-fuzz gen --seed {case.seed}" + (
            "" if usual else "  # add the campaign's --profile and --size"
        )
    copy = finding.report.with_suffix(".mica")
    folder = "./" * copy.name.startswith("-") if beside else f"{copy.parent.name}/"
    command = ["mica-fuzz", "check", folder + copy.name]
    command += [f"--input={text}" for text in finding.evidence.unrecorded_inputs]
    command += identity.options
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


def named_attachments(finding: Finding) -> list[Attachment]:
    """A target calls its files `case`. In its commands they get the names that they are saved under."""
    files, stem = finding.evidence.files, finding.report.stem

    def named(attachment: Attachment) -> Attachment:
        text = attachment.text
        if attachment.language == "sh" and not attachment.suffix and _PLAIN_NAME.fullmatch(stem):
            text = re.sub(r"(?<![\w/.-])case(?=\.\w)", stem, text)
        elif attachment.language == "sh" and not attachment.suffix:
            # The commands may name the file inside quotes, where such a name would not be safe.
            text = shlex.join(["cp", f"./{stem}{files[0].suffix}", f"case{files[0].suffix}"]) + f"\n{text}"
        return replace(attachment, title=re.sub(r", case\.\w+", "", attachment.title), text=text)

    return [named(each) if files else each for each in finding.evidence.attachments]


def _paragraphs(finding: Finding, identity: Identity) -> Iterator[str]:
    """The file that the compiler reads comes first. For other compilers, the Mica program comes last."""
    evidence, signature = finding.evidence, finding.signature
    attachments = named_attachments(finding)
    title = next((each for each in attachments if each.title == TITLE), None)
    shown = [paragraph for each in attachments if each is not title for paragraph in _attached(finding, each)]
    command = [
        "In this report's folder:",
        code_block(reproducing_command(finding, identity, beside=True), "sh"),
    ]
    yield f"# {_sentence(title.text) if title else markdown_title(finding)}"
    if evidence.files:
        yield from [] if title else [markdown_witness(evidence)]
        yield from shown
        yield "## How it was found"
        yield from _origin(finding, identity)
        yield from command
        yield from _outcomes(evidence)
        yield "## The Mica program"
        yield from _program(evidence)
    else:
        yield markdown_witness(evidence)
        yield "## Program"
        yield from _program(evidence)
        yield "## To reproduce"
        yield from command
        yield "## Expected and actual"
        yield from _outcomes(evidence)
        yield from _origin(finding, identity)
        yield f"## {culprit_heading(finding)}: {words(signature.culprit.name)}"
        yield from shown

    if finding.variants:
        yield "## Other programs that fail alike"
        yield "Nothing tells them apart from this bug, so they are counted with it. Try them after the fix."
    for path, variant in finding.variant_cases:
        other = "" if variant.failure.signature == signature else f", {words(str(variant.failure.signature))}"
        yield f"{code(path.name)}, from seed {variant.case.seed}{other}, {markdown_witness(variant)}"
        yield from _program(variant)


def _attached(finding: Finding, attachment: Attachment) -> Iterator[str]:
    title = words(attachment.title)
    if attachment.suffix:
        title += f" ({code(finding.path_of(attachment).name)})"
    if attachment.suffix == ".sh":
        yield f"{title}."
    elif attachment.language == LINK and re.fullmatch(r"https://[\w./=-]+", attachment.text):
        yield f"[{title}]({attachment.text})"
    elif not attachment.language:
        yield f"**{title}:** {_sentence(attachment.text)}"
    else:
        yield from (f"{title}:", code_block(attachment.text, attachment.language))


def _sentence(text: str) -> str:
    """Each word that Markdown could take for markup, a link or a mention becomes a code span."""
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else code(word) for word in _WORD.findall(text))


def _origin(finding: Finding, identity: Identity) -> Iterator[str]:
    yield f"A fuzzer, mica-fuzz, found this with a program in its own language: {provenance(finding)}."
    listed = ", ".join(map(code, (identity.build, *identity.compilers)))
    yield f"Versions: {listed}, Python {platform.python_version()} on {platform.machine()}."
    if identity.against_version and finding.signature.kind in COMPARED:
        yield f"The old build: {code(identity.against_version)}."
    if finding.known is not None:
        yield f"Known failure: {words(finding.known)}"
    if finding.is_gain:
        yield "This fails nothing. Check that the change is sound: an unsound one often looks like a gain."
    yield from map(words, finding.evidence.notes)
    yield from markdown_duplicates(finding)
    if finding.case != finding.report.with_suffix(".mica"):
        yield COPIED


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
        ran = "as expected" if evidence.is_checked_everywhere else "runs right; may not be checked for this"
        passed = "compiled, not run" if outcome.only_compiled else ran
        result = passed if outcome.problem is None else code(outcome.problem)
        by_result.setdefault(result, []).append(words(str(outcome.cell)))
    if by_result:
        yield table(("Cells", "Result"), [(", ".join(cells), result) for result, cells in by_result.items()])
