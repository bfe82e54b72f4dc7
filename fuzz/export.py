"""A generated program as a file that says how to make it again."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from fuzz.build import fingerprint, generator_sources
from fuzz.corpus.case import Case
from fuzz.corpus.record_text import format_case
from fuzz.emit import emit
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.version import VERSION

SUFFIXES = {"mica": ".mica", "c": ".c", "pascal": ".pas"}


def export(seed: int, profile: Profile, language: str) -> str:
    sample = generate(seed, profile)
    options = f"--seed {seed} --size {profile.size} --profile {shlex.quote(profile.name)} --lang {language}"
    origin = f"mica-fuzz {VERSION}+{fingerprint(generator_sources())}: gen {options}"
    return format_case(Case.of(sample, origin)) if language == "mica" else emit(sample, language, origin)


def export_all(seeds: Iterable[int], profile: Profile, language: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / f"seed-{seed}{SUFFIXES[language]}").write_bytes(export(seed, profile, language).encode())
