"""A target file with another binary, under a label, or as the base of another file."""

import shutil

import pytest

from fuzz.errors import SetupError
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.external.description import read_description
from fuzz.targets.external.specs import TargetSpec
from fuzz.targets.registry import open_target


def described(text):
    return read_description(TargetSpec.parse(text))


def test_another_binary_takes_the_compilers_place_in_every_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, usual = described("gcc+trunk=build/xgcc"), described("gcc")
    commands = (found.compile[0], found.version, found.diagnosis.optimizations)
    assert {command[0] for command in commands} == {str(tmp_path / "build" / "xgcc")}
    assert (found.name, found.family, found.compile[0][1:]) == ("gcc+trunk", "gcc", usual.compile[0][1:])
    assert (described("gcc=gcc-13").name, described("gcc=gcc-13").version[0]) == ("gcc", "gcc-13")


def test_the_compiler_is_the_program_that_gives_the_version(tmp_path):
    path = tmp_path / "a=b" / "mine.toml"
    path.parent.mkdir()
    path.write_text('format = 1\nlanguage = "c"\ncompile = ["env", "cc", "{source}"]\nversion = ["cc", "-v"]')
    assert described(f"{path}=cc2").compile == (("env", "cc2", "{source}"),)


def test_two_builds_of_one_target_are_told_apart(tmp_path):
    if not shutil.which("tcc"):
        pytest.skip("tcc is missing: apt install tcc")
    wrong = tmp_path / "wrong"
    wrong.write_text('#!/bin/sh\n[ -f case.c ] && sed -i "s/ ^ / | /g" case.c\nexec tcc "$@"\n')
    wrong.chmod(0o755)
    with Judge(["tcc", f"tcc+new={wrong}"]) as judge:
        failures = judge.check(
            Subject.parse(Source("var a: int32; begin read(a); write(a xor 3) end.", ("6",)))
        )
    assert [failure.signature.target for failure in failures] == ["tcc+new"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gcc=", "'=' must be followed by the compiler's binary"),
        ("gcc=/no/such/gcc", "cannot run '/no/such/gcc': it does not exist"),
        ("llvm=opt", "cannot take another binary"),
        ("gc=cc", "unknown target 'gc=cc'"),
    ],
)
def test_a_wrong_spec_is_refused(name, message):
    with pytest.raises(SetupError, match=message):
        open_target(name)


def test_a_file_replaces_its_bases_tables_and_adds_to_its_pools(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'format = 1\nbase = "gcc=./cc"\n[levels]\nO3 = ["-O3"]\nfast = []\n[[pool]]\nflags = ["-x"]'
    )
    found = read_description(path)
    assert (found.name, found.compile[0][0], [*found.levels]) == (
        "mine",
        str(tmp_path / "cc"),
        ["O3", "fast"],
    )
    assert (found.counters, found.dead_calls.levels) == (described("gcc").counters, ("O3",))
    assert [pool.levels for pool in found.pools_with("-flto") + found.pools_with("-x")] == [
        ("O3",),
        ("O3", "fast"),
    ]
    assert found.pools_with("-Og") == []


def test_a_file_cannot_inherit_the_version_of_a_compiler_that_it_does_not_run(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('format = 1\nbase = "gcc"\ncompile = ["{here}/cc", "{level}", "{source}"]')
    with pytest.raises(SetupError, match='say base = "gcc=BINARY"'):
        read_description(path)
    path.write_text(path.read_text().replace('"gcc"', '"gcc=./cc"'))
    assert read_description(path).version[0] == str(tmp_path / "cc")
