"""Slips in calling `fuzz.api`, which must not end in a check that passes for the wrong reason."""

import shutil
from pathlib import Path

import pytest

from fuzz.api import Judge, SetupError, check, generate, load

TEXT = "var a: int32; begin read(a); writeln(a) end."


@pytest.mark.parametrize(("text", "inputs"), [(TEXT, [3]), (Path("p.mica"), [""])])
def test_load_takes_text_and_a_list_of_strings(text, inputs):
    with pytest.raises(TypeError, match="a list of strings"):
        load(text, inputs)


def test_a_lone_string_is_the_input_of_one_run():
    assert [outcome.output for outcome in load(TEXT, "34").outcomes] == ["34\n"]


def test_a_program_without_inputs_still_runs():
    assert [outcome.output for outcome in load(TEXT, []).outcomes] == ["0\n"]


def test_a_seed_is_a_number():
    with pytest.raises(TypeError):
        generate("7")


@pytest.mark.parametrize(
    ("choice", "error", "words"),
    [
        ({"targets": "gcc"}, TypeError, "must be lists"),
        ({"faults": "subtraction-commutes"}, TypeError, "must be lists"),
        ({"targets": []}, SetupError, "no target"),
        ({"targets": ["llvm"], "faults": ["subtraction-commutes"]}, SetupError, "only be planted"),
    ],
)
def test_a_choice_that_would_test_nothing_is_refused(choice, error, words):
    with pytest.raises(error, match=words):
        check(load(TEXT), **choice)


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_a_copied_target_file_does_not_replace_its_original(tmp_path):
    copy = tmp_path / "gcc.toml"
    copy.write_text('format = 1\nlanguage = "c"\ncompile = ["gcc", "{source}", "-o", "{program}", "-lm"]\n')
    with Judge([copy, copy]) as judge:
        assert list(judge.targets) == ["gcc"]
    with pytest.raises(SetupError, match="two targets are named 'gcc'"):
        Judge(["gcc", copy])
