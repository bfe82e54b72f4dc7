"""Reads and writes the text of a case: the program, a heading, and the record as TOML behind `//`.

Format 2 adds `spelling`, `flags`, `neighbour`, `waived`, `maximums` and a list of `known` tables. Format 3
adds `emitted`. A case is written in the lowest format that can hold it, so that older releases read most
cases.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import tomli_w

from fuzz.corpus.case import Case, KnownFailure, Minimums, RecordedRun
from fuzz.corpus.record_comments import keep_comments
from fuzz.failure import Culprit, Kind, Signature
from fuzz.files.toml_file import Mistake, check_format, parse_toml
from fuzz.migrations import current_flag, current_marks, current_spelling
from fuzz.subject import Source
from mica.syntax.lexer import scan

FORMAT = 3
HEADING = "// ---- mica-fuzz record ----"
_HEADING = re.compile(r"^[ \t]*//[ \t]*-+ mica-fuzz record -+[ \t]*$", re.MULTILINE)
_RECORD_TABLE = re.compile(r"^[ \t]*//[ \t]*(\[\[run\]\]|\[(min|max)imums\.)", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?")
_END = re.compile(r"normal end|trap (overflow|divide|bounds|range) at line \d+")


class DamagedRecord(ValueError):
    pass


class _Table(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the record. An unknown key is an error, so that a misspelling cannot switch a check off."""


class _Failure(_Table):
    kind: Kind
    target: str
    guilty_pass: str | None = msgspec.field(default=None, name="pass")
    culprit: str | None = None
    detail: str = ""

    def __post_init__(self) -> None:
        if (self.guilty_pass is None) == (self.culprit is None):
            raise ValueError("A failure needs either `pass` or `culprit`")


class _Mark(_Table):
    reason: str
    version: str = ""
    failure: list[_Failure] = []


class _Run(_Table):
    input: str
    output: list[str]
    end: str

    def __post_init__(self) -> None:
        if not _END.fullmatch(self.end):
            raise ValueError("`end` must be like 'normal end' or 'trap bounds at line 7'")


class _Neighbour(_Table):
    lines: list[str]
    inputs: list[str] = []
    seed: int | None = None
    spelling: list[str] = []


class _Emitted(_Table):
    target: str
    digest: str
    """The `_digest` of the case when the source was stored."""
    source: str


class _Record(_Table):
    format: int
    origin: str = ""
    seed: int | None = None
    faults: list[str] = []
    passes: list[str] = []
    valid: bool = True
    text: str | None = None
    spelling: list[str] = []
    waived: list[str] = []
    flags: dict[str, list[str]] = {}
    known: _Mark | list[_Mark] = []
    run: list[_Run] = []
    neighbour: list[_Neighbour] = []
    emitted: list[_Emitted] = []
    minimums: dict[str, dict[str, dict[str, Any]]] = {}
    maximums: dict[str, dict[str, dict[str, Any]]] = {}

    def __post_init__(self) -> None:
        if self.neighbour and not self.valid:
            raise ValueError("A text that must be refused cannot have a `neighbour`")
        _check_counts("minimums", self.minimums)
        _check_counts("maximums", self.maximums)


def _check_counts(table: str, limits: Minimums) -> None:
    """The counts are checked here because msgspec's own message would leave out the keys."""
    for target, levels in limits.items():
        for level, counts in levels.items():
            for name, count in counts.items():
                if type(count) is not int or count < 0:
                    place = f"`{name}` in [{table}.{target}.{level}]"
                    raise ValueError(f"{place} must be a whole number that is not negative, not {count!r}")


def format_case(case: Case) -> str:
    return _joined(_shown(case), _record(case))


def rewrite_case(old_text: str, case: Case) -> str:
    """Give a case's file a new record, and keep the comments that a user wrote in the old one."""
    program, record = _split(old_text)
    if record is None:
        return format_case(case)
    # Refused text is checked from the record, so the copy above the heading is free for the user's notes.
    return _joined(_shown(case) if case.valid else program, keep_comments(record, _record(case)))


def _shown(case: Case) -> str:
    # The record holds refused text exactly, so the copy above it can do without what looks like a heading.
    return case.text if case.valid else _HEADING.sub("//", _LINE_END.sub("\n", case.text))


def _record(case: Case) -> str:
    return "\n".join(map(_visible, _record_lines(case)))


def _joined(program: str, record: str) -> str:
    comments = "".join(f"// {line}".rstrip() + "\n" for line in record.split("\n"))
    return f"{program.rstrip()}\n\n{HEADING}\n{comments}"


def _record_lines(case: Case) -> Iterator[str]:
    """Tables are written one by one, since tomli-w would turn short ones into long inline tables."""
    several = len(case.known) > 1
    # Text that must be refused may end inside a comment, or depend on its exact line ends.
    text = None if case.valid else case.text
    needs_2 = several or case.neighbours or case.spelling or case.flags or case.waived or case.maximums
    format = 3 if case.emitted else 2 if needs_2 else 1
    head = _Record(format, case.origin, case.seed, [*case.faults], [*case.passes], case.valid, text)
    head.spelling, head.waived = [*case.spelling], [*case.waived]
    yield from _entries(head)
    if case.flags:
        yield from ("", "[flags]")
        for target in dict(case.flags):
            yield from _entry(target, [flag for name, flag in case.flags if name == target])
    for mark in case.known:
        yield from ("", "[[known]]" if several else "[known]", *_entries(_Mark(mark.reason, mark.version)))
        for signature in mark.signatures:
            culprit = signature.culprit
            guilty_pass, stage = (culprit.name, None) if culprit.is_pass else (None, culprit.name)
            failure = _Failure(signature.kind, signature.target, guilty_pass, stage, signature.detail)
            yield from ("[[known.failure]]", *_entries(failure))
    for run in case.runs:
        yield from ("", "[[run]]", *_entries(_Run(run.input, _lines(run.output), run.end)))
    for each in case.neighbours:
        neighbour = _Neighbour(_lines(each.text), [*each.inputs], each.seed, [*each.spelling])
        yield from ("", "[[neighbour]]", *_entries(neighbour))
    for table, limits in (("minimums", case.minimums), ("maximums", case.maximums)):
        for target, levels in limits.items():
            for level, counts in levels.items():
                if counts:
                    yield from ("", *_toml({table: {target: {level: counts}}}))
    for target, source in case.emitted:
        yield from ("", "[[emitted]]", *_entry("target", target), *_entry("digest", _digest(case)))
        yield from _verbatim("source", source)


def _digest(case: Case) -> str:
    """Sum up what emitted source depends on. Comments and the layout of the program do not count."""
    programs = [(scan(each.text)[0], each.spelling) for each in (case.source(), *case.neighbours)]
    runs = [(run.input, run.output, run.end) for run in case.runs]
    inputs = [each.inputs for each in case.neighbours]
    return hashlib.sha256(json.dumps([programs, runs, inputs]).encode()).hexdigest()[:12]


def _verbatim(key: str, text: str) -> list[str]:
    """Write a text line for line, unless only a string with escapes can hold it exactly."""
    lines = text.split("\n")
    is_plain = all(line == line.rstrip() and line.expandtabs().isprintable() for line in lines)
    return f"{key} = '''\n{text}'''".split("\n") if is_plain and "'''" not in text else _entry(key, text)


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def _entries(table: _Table) -> Iterator[str]:
    for key, value in msgspec.to_builtins(table).items():
        yield from _entry(key, value)


def _entry(key: str, value: Any) -> list[str]:
    """A list takes one line, unless it is a text of several lines."""
    first, *items = lines = _toml({key: value})
    if items and (key not in ("output", "lines") or len(value) == 1):
        return [f"{first}{' '.join(item.lstrip() for item in items[:-1]).removesuffix(',')}]"]
    return lines


def _toml(table: dict[str, Any]) -> list[str]:
    return tomli_w.dumps(table, indent=2).replace("\t", "\\t").removesuffix("\n").split("\n")


def _visible(line: str) -> str:
    """Escapes the characters that TOML allows in a string but an editor would not show."""
    return line if line.isprintable() else "".join(map(_escaped, line))


def _escaped(char: str) -> str:
    if char.isprintable() or char == "\t":
        return char
    return "\\uFFFD" if "\ud800" <= char <= "\udfff" else f"\\U{ord(char):08X}"


def parse_case(text: str) -> Case:
    """A plain program is a case with nothing recorded. Raises `DamagedRecord`."""
    program, record = _split(text)
    if record is None:
        return Case(program)
    try:
        return _case(program.rstrip() + "\n", parse_toml(record))
    except Mistake as error:
        raise DamagedRecord(str(error)) from None
    except (msgspec.ValidationError, ValueError) as error:
        raise DamagedRecord(str(error).replace(" - at `$.", " in `")) from None


def _split(text: str) -> tuple[str, str | None]:
    """Return the program and the record's TOML, which is None for a plain program."""
    text = _LINE_END.sub("\n", text)
    heading = _HEADING.search(text)
    if not heading:
        if _RECORD_TABLE.search(text):
            raise DamagedRecord(f"its heading is missing: `{HEADING}`")
        return text, None
    program, rest = text[: heading.start()], text[heading.end() :]
    # Blank lines stand in for the program, so that TOML's messages give the file's own line numbers.
    lines = [""] * program.count("\n")
    for line in rest.split("\n"):
        if line.strip() and not line.lstrip().startswith("//"):
            raise DamagedRecord(f"line {len(lines) + 1} does not begin with //")
        lines.append(line.lstrip()[2:].removeprefix(" "))
    return program, "\n".join(lines)


def _case(program: str, table: dict[str, Any]) -> Case:
    check_format(table, FORMAT)
    record = msgspec.convert(table, _Record)
    stored = record.known if isinstance(record.known, list) else [record.known]
    marks = msgspec.convert(current_marks(msgspec.to_builtins(stored)), list[_Mark])
    flags = tuple((target, current_flag(flag)) for target, drawn in record.flags.items() for flag in drawn)
    case = Case(
        text=program if record.text is None else record.text,
        runs=tuple(RecordedRun(run.input, "".join(run.output), run.end) for run in record.run),
        minimums=record.minimums,
        passes=tuple(record.passes),
        valid=record.valid,
        origin=record.origin,
        seed=record.seed,
        faults=tuple(record.faults),
        known=tuple(
            KnownFailure(mark.reason, tuple(map(_signature, mark.failure)), mark.version) for mark in marks
        ),
        neighbours=tuple(
            Source(
                "".join(each.lines),
                tuple(each.inputs) or ("",),
                (),
                each.seed,
                (),
                current_spelling(each.spelling),
                flags,
            )
            for each in record.neighbour
        ),
        spelling=current_spelling(record.spelling),
        flags=flags,
        maximums=record.maximums,
        waived=tuple(record.waived),
    )
    # Source that was emitted before somebody edited the case is that of another program.
    current = (each for each in record.emitted if each.digest == _digest(case))
    return replace(case, emitted=tuple((each.target, each.source) for each in current))


def _signature(failure: _Failure) -> Signature:
    culprit = Culprit(failure.guilty_pass or failure.culprit or "", failure.guilty_pass is not None)
    return Signature(failure.kind, failure.target, culprit, failure.detail)
