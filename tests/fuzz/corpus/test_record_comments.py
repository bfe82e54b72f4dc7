"""`record` and `known` keep every comment that a user wrote in a record."""

from dataclasses import replace

from fuzz.corpus.case import Case, KnownFailure, RecordedRun
from fuzz.corpus.record import mark_case, record_case, unmark_case
from fuzz.corpus.record_text import format_case, parse_case, rewrite_case
from fuzz.judge.judge import Judge

COMMENTED = """var a: int32;
begin read(a); writeln(1 -% a); writeln(a -% 1, '#') end.

// ---- mica-fuzz record ----
// # at the top
// format = 1 # beside a key
//
// # above the first run
// [[run]] # beside a heading
// input = "3"
// output = [
//   "-2\\n", # inside a list, with "quotes" and a [
//   "2#\\n",
// ]
// end = "normal end"
//
// # above the second run
// [[run]]
// input = "4"
// output = ["wrong"] # beside a value that changes
// end = "normal end"
// # at the end
"""


def comments(text):
    return [line.partition("# ")[2] for line in text.splitlines() if "# " in line]


def test_each_command_keeps_each_comment_in_its_place(tmp_path, clean_judge):
    (path := tmp_path / "case.mica").write_bytes(COMMENTED.replace("\n", "\r\n").encode())
    record_case(path, clean_judge, ["5"])
    recorded = path.read_text()
    assert comments(recorded) == comments(COMMENTED)
    assert [run.output for run in parse_case(recorded).runs] == ["-2\n2#\n", "-3\n3#\n", "-4\n4#\n"]
    assert recorded.startswith(COMMENTED.partition('// output = ["wrong"]')[0])
    with Judge(faults=["subtraction-commutes"]) as faulty:
        mark_case(path, faulty, "reported")
    assert "[known]" in path.read_text() and comments(path.read_text()) == comments(COMMENTED)
    unmark_case(path, clean_judge)
    assert path.read_bytes() == recorded.replace("\n", "\r\n").encode()


def test_a_comment_follows_its_run_and_outlives_its_table():
    first, second = (RecordedRun(text, "", "normal end") for text in "12")
    case = Case("begin end.\n", (first,), known=(KnownFailure("old", ()),))
    old = format_case(case).replace('"old"', '"old" # of the mark').replace("// end", "// # of run 1\n// end")
    new = rewrite_case(old, replace(case, runs=(second, first), known=()))
    assert comments(new) == ["of the mark", "of run 1"]
    assert "# of run 1" in new.partition('input = "1"')[2]


def test_a_line_of_emitted_source_is_not_a_comment():
    case = Case("begin end.\n", emitted=(("gcc", "# include <stdio.h>\n[[run]]\n"),))
    assert rewrite_case(format_case(case), case) == format_case(case)
    assert "include" not in rewrite_case(format_case(case), replace(case, emitted=()))


def test_a_note_above_refused_text_stays():
    case = Case("begin\n", valid=False)
    assert rewrite_case("{ why }\n" + format_case(case), replace(case, origin="me")).startswith("{ why }\n")


def test_record_says_when_it_removes_a_stored_source(tmp_path, clean_judge):
    case = Case("begin end.\n", (RecordedRun("", "", "normal end"),), emitted=(("gcc", "int main;\n"),))
    (path := tmp_path / "case.mica").write_text(format_case(case))
    assert record_case(path, clean_judge).notes == [] and "int main;" in path.read_text()
    assert "removed the stored source" in record_case(path, clean_judge, ["1"]).notes[0]
    assert "int main;" not in path.read_text()
