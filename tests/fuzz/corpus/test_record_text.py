from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz.corpus.case import Case, KnownFailure, RecordedRun
from fuzz.corpus.files import add_case, find_cases, read_case
from fuzz.corpus.record_text import HEADING, format_case, parse_case
from fuzz.errors import BadCase
from fuzz.failure import Culprit, Kind, Signature

FORMAT_1 = """begin writeln(1) end.

// ---- mica-fuzz record ----
// format = 1
// origin = "a test"
// seed = 0
// faults = ["some-fault"]
// passes = ["ssa", "dce"]
//
// [known]
// reason = "reported"
// version = "12.2"
// [[known.failure]]
// kind = "wrong output"
// target = "gcc"
// pass = "fre"
// detail = "x"
//
// [[run]]
// input = ""
// output = ["1\\n"]
// end = "normal end"
//
// [minimums.gcc."O2 -fno-inline"]
// "fre: Eliminated" = 2
"""
CASE = Case(
    "begin writeln(1) end.\n",
    (RecordedRun("", "1\n", "normal end"),),
    {"gcc": {"O2 -fno-inline": {"fre: Eliminated": 2}}},
    ("ssa", "dce"),
    origin="a test",
    seed=0,
    faults=("some-fault",),
    known=(
        KnownFailure("reported", (Signature(Kind.WRONG_OUTPUT, "gcc", Culprit("fre", True), "x"),), "12.2"),
    ),
)


def test_format_1_reads_and_writes_exactly():
    assert parse_case(FORMAT_1) == CASE
    assert format_case(CASE) == FORMAT_1


def test_only_a_case_with_several_marks_needs_format_2():
    (mark,) = CASE.known
    several = replace(CASE, known=(mark, replace(mark, version="13.1")))
    text = format_case(several)
    assert "// format = 2\n" in text and text.count("// [[known]]\n") == 2
    assert parse_case(text) == several


@given(st.text(), st.text(), st.text())
def test_any_input_output_or_refused_text_survives(given_input, output, text):
    case = Case("begin end.\n", (RecordedRun(given_input + "\x7f\u2028", output, "normal end"),), origin=text)
    assert parse_case(format_case(case)) == case
    refused = Case(f"{{ {text}\r\n{HEADING}", valid=False)
    assert parse_case(format_case(refused)) == refused


def test_a_case_as_windows_saves_it_is_the_same(tmp_path):
    (path := tmp_path / "my cäse.mica").write_text(FORMAT_1, encoding="utf-8-sig", newline="\r\n")
    assert read_case(path) == CASE


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format = 1", "format = 4\n// new = 1", "this version of mica-fuzz reads formats 1 to 3"),
        ("// format = 1\n", "", "missing required field `format`"),
        ('// end = "normal end"', "", "missing required field `end` in `run[0]`"),
        ('"normal end"', '"fine"', "`end` must be like"),
        ('input = ""', "input = 5", "Expected `str`, got `int` in `run[0].input`"),
        ('input = ""', 'input = "', "line 20"),
        ("seed =", "seed\N{NO-BREAK SPACE}=", "line 6 has a character that TOML allows only in a string"),
        ("format = 1", 'format = "1"', "without quotes"),
        pytest.param("seed = 0", "seed = " + "[" * 5000, "nest too deeply", id="deep"),
        ("// seed", "seed", "line 6 does not begin with //"),
        ("seed =", "sead =", "unknown field `sead`"),
        ('Eliminated" = 2', 'Eliminated" = "2"', "`fre: Eliminated` in [minimums.gcc.O2 -fno-inline] must"),
        ('Eliminated" = 2', 'Eliminated" = -2', "negative"),
        ('"dce"', '"cse"', "no pass 'cse'"),
        ("wrong output", "wrong", "'wrong'"),
        ('pass = "fre"', "", "either `pass` or `culprit`"),
        (HEADING, "", "heading is missing"),
    ],
)
def test_a_damaged_record_says_what_is_wrong(tmp_path, old, new, complaint):
    (path := tmp_path / "case.mica").write_text(FORMAT_1.replace(old, new))
    with pytest.raises(BadCase) as raised:
        read_case(path)
    assert str(raised.value).startswith(f"{path}: damaged record: ")
    assert complaint in str(raised.value)


def test_a_case_is_named_by_its_content_and_keeps_its_record(tmp_path):
    signature = Signature(Kind.WRONG_OUTPUT, "gcc", Culprit("GVN / PRE"))
    path = add_case(tmp_path / "new", CASE, f"{signature.slug}-")
    assert path.name.startswith("wrong-output-gvn-pre-")
    assert (
        add_case(tmp_path / "new", Case(CASE.text, CASE.runs, passes=CASE.passes), f"{signature.slug}-")
        == path
    )
    assert read_case(path) == CASE
    assert add_case(tmp_path / "new", Case("begin end.\n"), f"{signature.slug}-") != path
    assert len(list(path.parent.iterdir())) == 2


def test_folders_give_their_cases_and_no_hidden_copies(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in "a.mica", "sub/B.MICA", "._a.mica", "notes.md":
        (tmp_path / name).touch()
    assert find_cases([tmp_path, Path("gone")]) == [
        tmp_path / "a.mica",
        tmp_path / "sub/B.MICA",
        Path("gone"),
    ]


def test_links_to_folders_are_followed_once_and_a_dangling_link_is_not_passed_over(tmp_path):
    for folder in "corpus", "elsewhere":
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere/a.mica").touch()
    for link, destination in ("linked", "../elsewhere"), ("loop", "."), ("moved", "../gone"):
        (tmp_path / "corpus" / link).symlink_to(destination)
    case, dangling = find_cases([tmp_path / "corpus"])
    assert case == tmp_path / "corpus/linked/a.mica"
    with pytest.raises(BadCase, match="moved: cannot read it"):
        read_case(dangling)


EMITTED = replace(CASE, emitted=(("gcc", '#include <stdio.h>\n\nint main(void) {\n\tputs("1\\n");\n}\n'),))


def test_emitted_source_is_stored_line_for_line_in_format_3():
    text = format_case(EMITTED)
    assert "// format = 3\n" in text and parse_case(text) == EMITTED
    assert text.endswith(
        '// [[emitted]]\n// target = "gcc"\n// digest = "fe122ec5ed95"\n'
        "// source = '''\n// #include <stdio.h>\n//\n// int main(void) {\n"
        '// \tputs("1\\n");\n// }\n' + "// '''\n"
    )


@given(st.text(st.sampled_from("a \t\n\r'\"\\#[\x00\xa0\u2028")))
def test_any_emitted_source_comes_back_exactly(source):
    case = replace(CASE, emitted=(("gcc", source),))
    assert parse_case(format_case(case)) == case


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("writeln(1)", "writeln(0 + 1)", False),
        ('input = ""', 'input = "5"', False),
        ("seed = 0", 'spelling = ["casts"]', False),
        ("writeln(1)", "writeln( 1 ) { a note }", True),
        ("reported", "reported twice", True),
    ],
)
def test_an_edit_that_changes_the_program_drops_its_emitted_source(old, new, kept):
    assert bool(parse_case(format_case(EMITTED).replace(old, new)).emitted) == kept


def test_other_inputs_or_outcomes_drop_the_emitted_source():
    assert EMITTED.source(("",)).emitted == EMITTED.with_runs(CASE.runs).emitted == EMITTED.emitted
    assert EMITTED.source(("7",)).emitted == EMITTED.with_runs(()).emitted == ()
