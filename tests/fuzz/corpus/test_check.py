import re
from dataclasses import replace

import pytest

from fuzz.corpus.case import KnownFailure
from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import read_case, write_case
from fuzz.corpus.record import mark_case, record_case, unmark_case
from fuzz.failure import Culprit, Kind, Signature

PROGRAM = "var a, b: int32;\nbegin\n  read(a, b);\n  writeln(a div b, ' ', a div b)\nend.\n"


@pytest.fixture
def case(tmp_path, clean_judge):
    (path := tmp_path / "duplicates.mica").write_text(PROGRAM)
    assert record_case(path, clean_judge, ["7 2", "1 0"]).status is Status.PASSED
    return path


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count
    path.write_text(text)


def test_a_record_holds_outcomes_and_minimums_and_recording_again_changes_nothing(case, clean_judge):
    recorded, text = read_case(case), case.read_text()
    assert [(run.output, run.end) for run in recorded.runs] == [
        ("3 3\n", "normal end"),
        ("", "trap divide at line 4"),
    ]
    assert {
        level: counts["redundancies_numbered"] for level, counts in recorded.minimums["mica"].items()
    } == {"O1": 1, "O2": 1, "O3": 1}
    result = check_case(case, clean_judge)
    assert (result.status, result.problems, result.notes) == (Status.PASSED, [], [])
    record_case(case, clean_judge)
    assert case.read_text() == text


def test_a_counter_below_its_minimum_says_which_where_and_by_how_much(case, clean_judge):
    edit(case, r"(O2\]\n(.*\n)*?// redundancies_numbered = )1", r"\g<1>4")
    result = check_case(case, clean_judge)
    assert result.status is Status.FAILED
    (problem,) = result.problems
    assert "x86-O2, llvm-O2: redundancies_numbered is 1, 3 below its recorded minimum of 4" in problem


def test_only_lower_lowers_a_minimum_and_it_says_so(case, clean_judge):
    edit(case, "redundancies_numbered = 1", "redundancies_numbered = 4")
    text = case.read_text()
    refused = record_case(case, clean_judge)
    assert refused.status is Status.FAILED
    assert "record it with --lower" in refused.problems[-1]
    assert case.read_text() == text
    notes = record_case(case, clean_judge, lower=True).notes
    assert notes == [f"lowered redundancies_numbered at mica O{level} from 4 to 1" for level in (1, 2, 3)]
    assert check_case(case, clean_judge).status is Status.PASSED


def test_minimums_that_could_rise_are_mentioned(case, clean_judge):
    edit(case, "redundancies_numbered = 1", "redundancies_numbered = 0")
    result = check_case(case, clean_judge)
    assert result.status is Status.PASSED
    assert "minimums could rise at mica O2: redundancies_numbered 0 -> 1" in result.notes


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("3 3", "3 4", "expected '3 4\\n', got '3 3\\n'"), ("line 4", "line 3", "got trap divide at line 4")],
)
def test_an_outcome_that_differs_from_the_record_fails(case, clean_judge, old, new, words):
    edit(case, old, new)
    result = check_case(case, clean_judge)
    assert result.status is Status.FAILED
    assert words in result.problems[0]
    (note,) = record_case(case, clean_judge).notes
    assert note.startswith("outcome replaced on input") and words in note


@pytest.mark.parametrize(
    ("old", "new"), [("redundancies_numbered", "redundancies"), (r"mica\.O2", "mica.O9")]
)
def test_a_misspelt_minimum_is_damage_and_not_a_pass(case, clean_judge, old, new):
    edit(case, old, new)
    assert check_case(case, clean_judge).status is Status.INVALID


@pytest.mark.parametrize(
    ("name", "notes"),
    [("mcia", ["the minimums for 'mcia' were not checked; did you mean 'mica'?"]), ("gcc", [])],
)
def test_a_misspelt_target_is_mentioned_and_another_target_is_not(case, clean_judge, name, notes):
    edit(case, r"minimums\.mica", f"minimums.{name}")
    assert check_case(case, clean_judge).notes == notes


def test_recording_keeps_windows_line_ends(case, clean_judge):
    (windows := case.with_name("windows.mica")).write_text(PROGRAM, newline="\r\n")
    record_case(windows, clean_judge, ["7 2", "1 0"])
    assert windows.read_bytes() == case.read_bytes().replace(b"\n", b"\r\n")


def test_an_endless_program_is_not_recorded(tmp_path, clean_judge):
    (path := tmp_path / "deep.mica").write_text(text := "procedure p; begin p end; begin p end.")
    result = record_case(path, clean_judge)
    assert result.status is Status.FAILED
    assert "out of stack" in result.problems[0]
    assert path.read_text() == text


def test_a_known_failure_is_excused_until_it_passes(case, clean_judge):
    assert mark_case(case, clean_judge, "reported").status is Status.INVALID
    edit(case, "redundancies_numbered = 1", "redundancies_numbered = 4")
    mark_case(case, clean_judge, "reported")
    assert check_case(case, clean_judge).status is Status.KNOWN
    edit(case, "redundancies_numbered = 4", "redundancies_numbered = 1")
    result = check_case(case, clean_judge)
    assert result.status is Status.FIXED
    assert "now passes" in result.notes[-1]
    unmark_case(case, clean_judge)
    assert check_case(case, clean_judge).status is Status.PASSED


def test_a_mark_excuses_no_other_failure_and_no_other_version(case, clean_judge):
    edit(case, "redundancies_numbered = 1", "redundancies_numbered = 4")
    (known,) = mark_case(case, clean_judge, "reported").case.known
    other = Signature(Kind.WRONG_OUTPUT, "mica", Culprit("fold", True))
    for mark in KnownFailure("reported", (other,)), replace(known, version="0.0.0"):
        write_case(case, replace(read_case(case), known=(mark,)))
        assert check_case(case, clean_judge).status is Status.FAILED
