"""`gen`, `check`, `record`, `known` and `faults`, as a user runs them."""

import json

import click
import pytest

from fuzz.cli.options import DURATION

PROGRAM = "var a: int32;\nbegin\n  read(a);\n  writeln(a * 3, a * 3)\nend.\n"


def test_a_seed_gives_the_same_program_anywhere_and_it_checks(mica_fuzz, tmp_path):
    printed = mica_fuzz("gen", "--seed=8", "--size=10", PYTHONHASHSEED="1").stdout
    assert (
        mica_fuzz("gen", "--seed=7", "--size=10", "--count=2", "--out=a b", PYTHONHASHSEED="2").returncode
        == 0
    )
    assert (tmp_path / "a b/seed-8.mica").read_text() == printed != (tmp_path / "a b/seed-7.mica").read_text()
    assert "gen --seed 8 --size 10" in printed
    checked = mica_fuzz("check", "a b")
    assert (checked.returncode, checked.stdout) == (0, "2 cases: 2 passed\n")


def test_gen_overwrites_an_edited_file_only_by_force(mica_fuzz, tmp_path):
    command, edited = ("gen", "--seed=7", "--size=3", "--count=2", "--out=."), tmp_path / "seed-7.mica"
    edited.write_text("{ my note }")
    done = mica_fuzz(*command)
    assert done.returncode == 2 and "did not overwrite seed-7.mica, " in done.stderr
    assert edited.read_text() == "{ my note }" and (tmp_path / "seed-8.mica").exists()
    assert mica_fuzz(*command, "--force").returncode == mica_fuzz(*command).returncode == 0
    assert "my note" not in edited.read_text()


def test_a_folder_named_like_a_file_is_made_with_a_note(mica_fuzz, tmp_path):
    done = mica_fuzz("gen", "--seed", 7, "--out", "p.mica")
    assert done.returncode == 0 and "gen > p.mica" in done.stderr
    assert (tmp_path / "p.mica/seed-7.mica").is_file()


def test_one_bad_case_does_not_hide_the_others(mica_fuzz, tmp_path):
    for name in "good", "lost":
        (tmp_path / f"{name}.mica").write_text(PROGRAM)
    assert mica_fuzz("record", ".", "--input", 5).returncode == 0
    lost = tmp_path / "lost.mica"
    lost.write_text(lost.read_text().replace("numbered = 1", "numbered = 3"))
    assert mica_fuzz("check", ".").returncode == 1
    (tmp_path / "broken.mica").write_text("begin\n  x := 1\nend.")

    done = mica_fuzz("check", ".", "gone.mica", "--json")
    statuses = {case["path"]: case["status"] for case in json.loads(done.stdout)["cases"]}
    assert statuses == {
        "broken.mica": "invalid",
        "good.mica": "passed",
        "lost.mica": "failed",
        "gone.mica": "invalid",
    }
    assert done.returncode == 2
    assert "broken.mica:2:3: error:" in done.stderr
    assert "gone.mica: cannot read it" in done.stderr

    refused = mica_fuzz("known", "good.mica", "--reason", "reported")
    assert (refused.returncode, refused.stdout) == (2, "1 case: 1 refused\n")
    assert mica_fuzz("known", "lost.mica", "--reason", "reported").returncode == 0
    excused = mica_fuzz("check", "lost.mica")
    assert (excused.returncode, "reported" in excused.stdout) == (0, True)


def test_faults_are_listed_with_their_areas(mica_fuzz):
    faults = json.loads(mica_fuzz("faults", "--json").stdout)
    assert len(faults) >= 8
    assert all(fault["name"] and fault["area"] for fault in faults)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "--nonsense", "."], "No such option"),
        (["check", "."], "no .mica file"),
        (["check", "x.mica", "--fault", "nothing"], "no planted fault"),
        (["gen", "--count", "2"], "--out"),
        (["gen", "--size", "9999999"], "5000"),
        (["gen", "--out", "/proc/nowhere"], "/proc/nowhere"),
        (["gen", "--count", "0"], "at least 1, not 0"),
        (["known", "x.mica"], "--reason"),
        (["run", "--count", "1", "--target", "llvm", "--fault", "subtraction-commutes"], "only be planted"),
        (["chek"], "Did you mean 'check'?"),
    ],
)
def test_bad_usage_is_one_message_and_status_2(mica_fuzz, arguments, words):
    done = mica_fuzz(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("90s", 90), ("1.5m", 90), ("8H", 28800), ("1h 30m", 5400), ("5 min", 300), ("1m30", 90)],
)
def test_durations(text, seconds):
    assert DURATION.convert(text, None, None) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5s", "soon", "5ms", "1,5h", "nan"])
def test_what_is_no_duration(text):
    with pytest.raises(click.BadParameter):
        DURATION.convert(text, None, None)
