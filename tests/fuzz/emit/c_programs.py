"""Spells programs in C, and builds and runs them."""

import shutil
import subprocess
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from fuzz.emit import transcript
from fuzz.emit.c.spelling import Spelling
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.subject import Source, Subject
from mica.language_cases import CASES

EVERYWHERE = tuple(Spelling)


def spelled(text, *spelling, inputs=("",)):
    return Subject.parse(Source(text, inputs, spelling=spelling))


def respelled(subject, spelling):
    copy = Subject(replace(subject.source, spelling=tuple(spelling)), subject.program)
    copy.executions = subject.executions
    return copy


def mixed(subjects):
    """Each with about half of all spellings, which is more than a campaign draws."""
    random = Random(0)
    return [
        respelled(each, [name + random.choice(["", ":1"]) for name in Spelling if random.random() < 0.5])
        for each in subjects
    ]


@cache
def language_cases():
    subjects = (Subject.parse(Source(case.source, (case.input,))) for case in CASES)
    return [each for each in subjects if each.conclusive]


@cache
def generated(count, *, never=(), always=()):
    samples = (
        generate(seed, Profile(size=25, never=("large_arrays", *never), always=always))
        for seed in range(count)
    )
    return [each for each in samples if each.program and each.conclusive]


def shell(folder, command):
    program = command.split()[0]
    if not program.startswith("./") and not shutil.which(program):
        pytest.skip(f"{program} is missing")
    return subprocess.run(
        command, shell=True, cwd=folder, capture_output=True, text=True, timeout=600, check=False
    )


def build_and_run(folder, source, command):
    """The command makes ./case from case.c."""
    (folder / "case.c").write_text(source)
    built = shell(folder, command)
    assert built.returncode == 0, built.stderr[-3000:]
    return shell(folder, "./case")


def assert_right(done, subjects):
    assert done.stderr == ""
    assert done.returncode == 0
    expected = [each.outcomes[index] for each in subjects for index in each.conclusive]
    assert transcript.parse(done.stdout) == (expected, "")
