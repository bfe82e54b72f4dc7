"""Cases on disk."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from fuzz.atomic import write_atomically
from fuzz.corpus.case import Case
from fuzz.corpus.record_text import DamagedRecord, format_case, parse_case
from fuzz.errors import BadCase
from fuzz.failure import Signature
from fuzz.subject import CORPUS_STEPS, Subject
from mica.opt.pipeline import PASSES
from mica.syntax.errors import CompileError
from mica.syntax.source import read_source

SUFFIX = ".mica"


def find_cases(paths: Iterable[Path]) -> list[Path]:
    """Folders give the `.mica` files below them. Any other path is kept, to be read or refused."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            # Editors and other systems leave hidden twins of files about.
            files = (
                file for file in path.rglob("*") if file.suffix.lower() == SUFFIX and file.name[0] != "."
            )
            found += sorted(file for file in files if not file.is_dir())
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def read_case(path: Path) -> Case:
    """Raises `BadCase`."""
    try:
        case = parse_case(read_source(path))
        if unknown := [name for name in case.passes if name not in PASSES]:
            raise DamagedRecord(f"there is no pass '{unknown[0]}'")
    except OSError as error:
        raise BadCase(f"{path}: cannot read it: {error.strerror}") from None
    except CompileError as error:
        raise BadCase(f"{path}:{error.line}:{error.column}: error: {error.message}") from None
    except DamagedRecord as error:
        raise BadCase(f"{path}: damaged record: {error}") from None
    return case


def subject_of(path: Path, case: Case, extra_inputs: Iterable[str] = ()) -> Subject:
    """Raises `BadCase`, with the diagnostic, if a program that should be valid is not."""
    source = case.source(tuple(extra_inputs))
    if not case.valid:
        return Subject.of_any_text(source, CORPUS_STEPS)
    try:
        return Subject.parse(source, CORPUS_STEPS)
    except CompileError as error:
        raise BadCase(error.render(str(path), case.text)) from None


def write_case(path: Path, case: Case, line_end: str = "\n") -> None:
    write_atomically(path, format_case(case).replace("\n", line_end))


def add_case(folder: Path, case: Case, signature: Signature) -> Path:
    """The name comes from the program and its inputs. A case that is already there keeps its record."""
    content = repr((case.text.rstrip(), [run.input for run in case.runs], case.passes))
    digest = hashlib.sha256(content.encode()).hexdigest()[:10]
    path = folder / f"{signature.slug.rstrip('-')}-{digest}{SUFFIX}"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_case(path, case)
    return path
