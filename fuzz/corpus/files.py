"""Finds, reads and writes the files of cases."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

from fuzz.corpus.case import Case
from fuzz.corpus.record_text import DamagedRecord, format_case, parse_case, rewrite_case
from fuzz.errors import BadCase, SetupError
from fuzz.files.atomic import write_atomically
from fuzz.subject import CORPUS_STEPS, Subject
from mica.opt.pipeline import PASSES
from mica.syntax.errors import CompileError
from mica.syntax.source import read_source

SUFFIX = ".mica"
_OTHER_LANGUAGES = (".c", ".h", ".i", ".cc", ".cpp", ".go", ".wat", ".ll", ".js", ".rs")


def find_cases(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by the `.mica` files below it. Other paths stay, for `read_case` to judge."""
    found: list[Path] = []
    visited: set[str] = set()
    for path in paths:
        found += _cases_below(path, visited) if os.path.isdir(path) else [path]
    return list(dict.fromkeys(found))


def _cases_below(folder: Path, visited: set[str]) -> Iterator[Path]:
    """Follows links to folders, each folder once.

    An unreadable folder or a dangling link may hide cases. It is yielded like a case, so that the attempt to
    read it reports an error.
    """
    if (real := os.path.realpath(folder)) in visited:
        return
    visited.add(real)
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for entry in entries:
        if os.path.isdir(entry):
            yield from _cases_below(entry, visited)
        elif entry.name.startswith("."):
            continue  # Editors and other systems leave hidden copies of files about.
        elif entry.suffix.lower() == SUFFIX or not os.path.exists(entry):
            yield entry


def require_writable_corpus(folder: Path) -> None:
    """Raises `SetupError` unless cases can be added. A folder that does not exist yet is not made."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if os.path.islink(nearest) and not os.path.exists(nearest):
        raise SetupError(f"the corpus {folder} cannot be found: {nearest} is a dangling link")
    if nearest == folder and not os.path.isdir(folder):
        raise SetupError(f"the corpus {folder} is not a folder")
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise SetupError(
            f"cannot add cases to the corpus {folder}: {error.strerror}. Give a writable --corpus"
        ) from None


def read_case(path: Path) -> Case:
    """Raises `BadCase`."""
    if path.suffix.lower() in _OTHER_LANGUAGES:
        raise BadCase(
            f"{path}: this command takes a Mica program, since only for that is the right outcome known."
            f" Give the finding's {SUFFIX} case. To reduce a file in another language, use C-Vise"
        )
    try:
        case = parse_case(read_source(path))
        if unknown := [name for name in case.passes if name not in PASSES]:
            raise DamagedRecord(f"there is no pass '{unknown[0]}'")
        _require_valid_neighbours(case)
    except OSError as error:
        raise BadCase(f"{path}: cannot read it: {error.strerror}") from None
    except CompileError as error:
        raise BadCase(f"{path}:{error.line}:{error.column}: error: {error.message}") from None
    except DamagedRecord as error:
        raise BadCase(f"{path}: damaged record: {error}") from None
    return case


def _require_valid_neighbours(case: Case) -> None:
    for number, neighbour in enumerate(case.neighbours, 1):
        try:
            Subject.parse(neighbour)
        except CompileError as error:
            raise DamagedRecord(f"neighbour {number}, line {error.line}: {error.message}") from None


def subject_of(path: Path, case: Case, extra_inputs: Iterable[str] = ()) -> Subject:
    """Raises `BadCase`, with the diagnostic, if a program that should be valid is not."""
    source = case.source(tuple(extra_inputs))
    if not case.valid:
        return Subject.of_any_text(source, CORPUS_STEPS)
    try:
        return Subject.parse(source, CORPUS_STEPS)
    except CompileError as error:
        raise BadCase(error.render(str(path), case.text)) from None


def write_case(path: Path, case: Case) -> None:
    write_atomically(path, format_case(case))


def update_case(path: Path, case: Case) -> None:
    """Replace the record of a case's file. The file keeps its comments and its kind of line ends."""
    line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    write_atomically(path, rewrite_case(read_source(path), case).replace("\n", line_end))


def add_case(folder: Path, case: Case, prefix: str) -> Path:
    """Its name ends in a digest of its program and inputs. A case that is already there keeps its record."""
    extras = (*case.neighbours, *case.spelling, *case.flags)
    content = repr((case.text.rstrip(), [run.input for run in case.runs], case.passes, *extras))
    digest = hashlib.sha256(content.encode()).hexdigest()[:10]
    path = folder / f"{prefix}{digest}{SUFFIX}"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_case(path, case)
    return path
