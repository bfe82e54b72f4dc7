"""The text of a case: the program, a heading, and the record as TOML behind `//`."""

import json
import re
import tomllib
from typing import Any, TypeVar

from fuzz.corpus.case import Case, KnownFailure, Minimums, RecordedRun
from fuzz.failure import Culprit, Kind, Signature

FORMAT = 1
HEADING = "// ---- mica-fuzz record ----"
_HEADING = re.compile(r"^[ \t]*//[ \t]*-+ mica-fuzz record -+[ \t]*$", re.MULTILINE)
_ORPHAN = re.compile(r"^[ \t]*//[ \t]*(\[\[run\]\]|\[minimums\.)", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?")
_END = re.compile(r"normal end|trap (overflow|divide|bounds|range) at line \d+")
_KIND_NAMES = {
    int: "a whole number",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}
Value = TypeVar("Value")


class DamagedRecord(ValueError):
    pass


def format_case(case: Case) -> str:
    lines = [f"format = {FORMAT}"]
    header = {
        "origin": case.origin,
        "seed": case.seed,
        "faults": case.faults,
        "passes": case.passes,
        "valid": None if case.valid else False,
        # Text that must be refused may end inside a comment, or depend on its exact line ends.
        "text": None if case.valid else case.text,
    }
    lines += [f"{key} = {_toml(value)}" for key, value in header.items() if value not in (None, "", ())]
    if case.known:
        lines += ["", "[known]", f"reason = {_toml(case.known.reason)}"]
        lines += [f"version = {_toml(case.known.version)}"] if case.known.version else []
        for signature in case.known.signatures:
            culprit = "pass" if signature.culprit.is_pass else "culprit"
            entry = {"kind": signature.kind, "target": signature.target, culprit: signature.culprit.name}
            entry |= {"detail": signature.detail} if signature.detail else {}
            lines += ["[[known.failure]]", *(f"{key} = {_toml(value)}" for key, value in entry.items())]
    for run in case.runs:
        pieces = re.findall(r".*\n|.+", run.output)
        output = [f"output = {_toml(pieces)}"]
        if len(pieces) > 1:
            output = ["output = [", *(f"  {_toml(piece)}," for piece in pieces), "]"]
        lines += ["", "[[run]]", f"input = {_toml(run.input)}", *output, f"end = {_toml(run.end)}"]
    for target, levels in case.minimums.items():
        for level, counters in levels.items():
            if counters:
                lines += ["", f"[minimums.{_key(target)}.{_key(level)}]"]
                lines += [f"{_key(name)} = {count}" for name, count in counters.items()]
    record = "".join(f"// {line}".rstrip() + "\n" for line in lines)
    # The record holds refused text exactly, so the copy above it can do without what looks like a heading.
    shown = case.text if case.valid else _HEADING.sub("//", _LINE_END.sub("\n", case.text))
    return f"{shown.rstrip()}\n\n{HEADING}\n{record}"


def _toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too. What would not show in an editor is escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(map(_shown, text))


def _shown(char: str) -> str:
    if char.isprintable():
        return char
    return "\\uFFFD" if "\ud800" <= char <= "\udfff" else f"\\U{ord(char):08X}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def parse_case(text: str) -> Case:
    """A plain program is a case with nothing recorded. Raises `DamagedRecord`."""
    text = _LINE_END.sub("\n", text)
    headings = list(_HEADING.finditer(text))
    if not headings:
        if _ORPHAN.search(text):
            raise DamagedRecord(f"its heading is missing: `{HEADING}`")
        return Case(text)
    program, rest = text[: headings[0].start()], text[headings[0].end() :]
    # Blank lines stand in for the program, so that TOML's messages give the file's own line numbers.
    lines = [""] * program.count("\n")
    for line in rest.split("\n"):
        if line.strip() and not line.lstrip().startswith("//"):
            raise DamagedRecord(f"line {len(lines) + 1} does not begin with //")
        lines.append(line.lstrip()[2:])
    try:
        return _case(program.rstrip() + "\n", _Table(tomllib.loads("\n".join(lines)), "the record"))
    except tomllib.TOMLDecodeError as error:
        # Quoted, the line shows what an editor hides, such as the no-break spaces of pasted text.
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        quoted = f": {lines[int(place[1]) - 1].strip(' ')[:200]!r}" if place else ""
        raise DamagedRecord(f"{error}{quoted}") from None
    except ValueError as error:
        raise DamagedRecord(str(error)) from None
    except RecursionError:
        raise DamagedRecord("its brackets nest too deeply") from None


class _Table:
    """A TOML table whose keys are each taken once, so that a misspelt one is left over and reported."""

    def __init__(self, entries: Any, where: str) -> None:
        if not isinstance(entries, dict):
            raise ValueError(f"{where} must be a table")
        self.entries, self.where = entries, where

    def take(self, key: str, kind: type[Value], default: Value | None = None) -> Value:
        value = self.entries.pop(key, default)
        if value is None:
            raise ValueError(f"{self.where} has no `{key}`")
        if type(value) is not kind:
            raise ValueError(f"`{key}` in {self.where} must be {_KIND_NAMES[kind]}, not {value!r}")
        return value

    def texts(self, key: str, default: list[str] | None = None) -> tuple[str, ...]:
        items = self.take(key, list, default)
        if not all(isinstance(item, str) for item in items):
            raise ValueError(f"`{key}` in {self.where} must be a list of texts in quotes")
        return tuple(items)

    def finish(self, built: Value) -> Value:
        if self.entries:
            raise ValueError(f"{self.where} has an unknown key `{next(iter(self.entries))}`")
        return built


def _case(program: str, table: _Table) -> Case:
    format = table.take("format", int)
    if format != FORMAT:
        raise ValueError(f"it has format {format}, and this version of mica-fuzz reads format {FORMAT}")
    runs = [
        _run(_Table(entry, f"run {number}")) for number, entry in enumerate(table.take("run", list, []), 1)
    ]
    valid = table.take("valid", bool, True)
    case = Case(
        text=table.take("text", str, program),
        runs=tuple(runs),
        minimums=_minimums(table.take("minimums", dict, {})),
        passes=table.texts("passes", []),
        valid=valid,
        origin=table.take("origin", str, ""),
        seed=table.take("seed", int) if "seed" in table.entries else None,
        faults=table.texts("faults", []),
        known=_known(_Table(table.take("known", dict), "[known]")) if "known" in table.entries else None,
    )
    return table.finish(case)


def _run(table: _Table) -> RecordedRun:
    run = RecordedRun(table.take("input", str), "".join(table.texts("output")), table.take("end", str))
    if not _END.fullmatch(run.end):
        raise ValueError(f"`end` in {table.where} must be like 'normal end' or 'trap bounds at line 7'")
    return table.finish(run)


def _minimums(targets: dict[str, Any]) -> Minimums:
    minimums: Minimums = {}
    for target, levels in targets.items():
        for level, counters in _Table(levels, f"[minimums.{target}]").entries.items():
            table = _Table(counters, f"[minimums.{target}.{level}]")
            counts = {name: table.take(name, int) for name in list(counters)}
            if any(count < 0 for count in counts.values()):
                raise ValueError(f"{table.where} has a negative minimum")
            minimums.setdefault(target, {})[level] = counts
    return minimums


def _known(table: _Table) -> KnownFailure:
    signatures = []
    for entry in table.take("failure", list, []):
        failure = _Table(entry, "[[known.failure]]")
        is_pass = "pass" in entry
        culprit = Culprit(failure.take("pass" if is_pass else "culprit", str), is_pass)
        kind, target = Kind(failure.take("kind", str)), failure.take("target", str)
        signatures.append(failure.finish(Signature(kind, target, culprit, failure.take("detail", str, ""))))
    return table.finish(
        KnownFailure(table.take("reason", str), tuple(signatures), table.take("version", str, ""))
    )
