"""Reads the cases that a campaign varies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

from fuzz.corpus.case import Case
from fuzz.corpus.files import SUFFIX, find_cases, read_case, subject_of
from fuzz.errors import BadCase, SetupError
from fuzz.subject import Source

_LONGEST_TEXT = 20_000
"""A longer case of the corpus is not varied, since one variation would cost as much as hundreds of others."""


@dataclass(frozen=True, slots=True)
class Parent:
    name: str
    """The path of its case."""
    source: Source
    is_found: bool = False
    """Whether it shows a real bug of some compiler. Other bugs are likely to lie near it."""
    is_marked: bool = False
    """Whether it is marked as failing with a target of this campaign."""
    is_written: bool = False
    """Whether a person wrote it, as far as its record tells."""
    is_required: bool = False
    """Whether `--from` names its file. It is then an error if no target can build it."""

    @property
    def number(self) -> int:
        """It stands for the program in `explored.txt`."""
        return crc32(ascii(self.source.text.split()).encode())


def corpus_parents(paths: Iterable[Path], versions: Mapping[str, str]) -> list[Parent]:
    """`versions` has the version of each target. A damaged case is left to the corpus check to report."""
    parents = []
    for path in paths:
        with suppress(BadCase):
            case = read_case(path)
            is_found = bool(case.known) or path.parent.name == "found"
            is_marked = any(mark.holds_for(*target) for mark in case.known for target in versions.items())
            is_written = not (case.origin or case.faults or is_found) and case.seed is None
            sources = (each for each in _programs(case) if len(each.text) <= _LONGEST_TEXT)
            parents += [Parent(str(path), source, is_found, is_marked, is_written) for source in sources]
    return parents


def chosen_parents(paths: Sequence[Path]) -> list[Parent]:
    """Returns the programs of `--from`, each once, in an order that does not depend on their names.

    Raises `SetupError` if a case is damaged, or if there is no program.
    """
    parents: dict[Source, Parent] = {}
    for path in find_cases(paths):
        case = read_case(path)
        subject_of(path, case)
        for source in _programs(case):
            parents[source] = Parent(str(path.absolute()), source, is_required=path in paths)
    if paths and not parents:
        raise SetupError(f"there is no valid {SUFFIX} program in {', '.join(map(str, paths))}")
    return [parents[source] for source in sorted(parents, key=repr)]


def _programs(case: Case) -> Iterator[Source]:
    for source in (case.source(), *case.neighbours) if case.valid else ():
        yield replace(source.afresh(), seed=None, neighbours=())
