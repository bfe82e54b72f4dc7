"""Writes out programs for `gen` and `emit`, in Mica or another language, with a line on their origin."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fuzz.checkout.build import fingerprint, generator_sources
from fuzz.checkout.version import VERSION
from fuzz.corpus.case import Case
from fuzz.corpus.files import SUFFIX, read_case, subject_of
from fuzz.corpus.record_text import format_case
from fuzz.emit import Emitter, draw_spelling, emit
from fuzz.errors import BadCase, SetupError
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.text.quantities import counted


@dataclass(frozen=True, slots=True)
class Language:
    emitter: Emitter | None = None
    """None for Mica."""
    option: tuple[str, str] = ("--lang", "mica")
    """The command-line option that chose the language, which the origin line repeats."""

    @property
    def suffix(self) -> str:
        return self.emitter.suffix if self.emitter else SUFFIX


def export(seed: int, profile: Profile, language: Language) -> str:
    """Return the text of a seed's program. In another language it is spelt as a campaign would spell it."""
    sample = generate(seed, profile)
    options = (
        f"--seed {seed} --size {profile.size} {shlex.join(['--profile', profile.name, *language.option])}"
    )
    origin = f"mica-fuzz {VERSION}+{fingerprint(generator_sources())}: gen {options}"
    if language.emitter is None:
        return format_case(Case.of(sample, origin))
    sample.source = replace(sample.source, spelling=draw_spelling(language.emitter, seed))
    return emit(sample, language.emitter, origin)


def export_all(seeds: Iterable[int], profile: Profile, language: Language, folder: Path, force: bool) -> None:
    """Write a file for each seed. Raises `SetupError` at the end if a file with other text was in the way."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for seed in seeds:
        path, content = folder / f"seed-{seed}{language.suffix}", export(seed, profile, language).encode()
        if force or not path.exists():
            path.write_bytes(content)
        elif path.read_bytes() != content:
            kept.append(path)
    if kept:
        others = f" and {counted(len(kept) - 1, 'other file')}" if kept[1:] else ""
        raise SetupError(
            f"did not overwrite {kept[0]}{others}, whose text differs and may hold your edits."
            " Give another --out, or --force to overwrite"
        )


def export_case(path: Path, inputs: Sequence[str], emitter: Emitter) -> str:
    """Raises `BadCase`."""
    # A case may hold text that must be refused, and this then raises the diagnostic.
    subject = subject_of(path, replace(read_case(path), valid=True), inputs)
    if not subject.conclusive:
        raise BadCase(f"{path}: the reference ends on none of its inputs, so there is no run to emit")
    return emit(subject, emitter, f"mica-fuzz {VERSION}, from {ascii(path.name)[1:-1]}")
