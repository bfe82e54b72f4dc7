"""Identifies this build of the generator, of Mica and of the emitters by their source files."""

import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TypeAlias

from fuzz.checkout.version import VERSION

Digests: TypeAlias = dict[str, str]
"""A digest of each source file, by its path from the root of the checkout."""

ROOT = Path(__file__).parents[2]
"""The checkout, or the folder in which the two packages are installed."""
MICA, EMITTERS = "Mica", "the emitters"
"""What a campaign's journal calls these parts of the build."""
_GENERATOR = (
    *("fuzz/generate", "fuzz/mutate", "fuzz/guide", "fuzz/edit", "fuzz/subject.py"),
    # The generator builds, runs and prints programs with these, and takes the passes' names from the last.
    *(
        "mica/tree",
        "mica/semantics",
        "mica/reference",
        "mica/syntax",
        "mica/limits.py",
        "mica/opt/pipeline.py",
    ),
)
_SUFFIXES = (".py", ".toml")


@cache
def generator_sources() -> Digests:
    """The files are read only once, since a process and its forks keep the code that they imported."""
    return _digests(*_GENERATOR)


@cache
def emitter_sources() -> Digests:
    return _digests("fuzz/emit")


def class_sources(kind: type) -> Digests:
    """The files that define a user's class and its bases."""
    others = {"fuzz", *sys.stdlib_module_names}
    modules = {each.__module__ for each in kind.__mro__ if each.__module__.partition(".")[0] not in others}
    paths = (Path(file) for name in modules if (file := getattr(sys.modules.get(name), "__file__", None)))
    return {name: digest for path in paths for name, digest in _digests(path.name, root=path.parent).items()}


def mica_sources(root: Path = ROOT) -> Digests:
    """The files are read at each call, since every new sandbox imports Mica afresh."""
    return _digests("mica", root=root)


def mica_version() -> str:
    return f"{VERSION}+{fingerprint(mica_sources())}"


def fingerprint(digests: Mapping[str, str]) -> str:
    return blake2b(repr(sorted(digests.items())).encode(), digest_size=5).hexdigest()


def git_revision() -> str:
    """The checkout's commit, with `-dirty` if it has uncommitted edits. Empty outside a checkout."""
    if not (ROOT / ".git").exists():
        return ""
    command = ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout.strip()
    except FileNotFoundError:
        return ""


def _digests(*places: str, root: Path = ROOT) -> Digests:
    """Line ends do not count, so that every checkout of one commit is the same build."""
    files = (file for place in places for file in (root / place, *(root / place).rglob("[!.]*")))
    return {
        str(file.relative_to(root)): blake2b(
            b"\n".join(file.read_bytes().splitlines()), digest_size=4
        ).hexdigest()
        for file in sorted(files)
        if file.suffix in _SUFFIXES
    }
