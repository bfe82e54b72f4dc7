import pickle

import pytest

from mica.syntax.errors import CompileError
from mica.syntax.parser import parse


def rendered(text):
    with pytest.raises(CompileError) as caught:
        parse(text)
    return caught.value.render("p.mica", text).split("\n")


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_place_line_and_caret(start, end):
    assert rendered(f"{start}begin{end}  write(q){end}end.") == [
        "p.mica:2:9: error: 'q' is not declared",
        "    write(q)",
        "          ^",
    ]


def test_a_byte_order_mark_takes_no_column():
    assert rendered("\ufeffbegin q end.") == rendered("begin q end.")


@pytest.mark.parametrize(
    ("before", "shown", "width"),
    [
        ("\t", "    ", 4),
        ("{\x1b[2J}", "{\\x1b[2J}", 9),
        ("{漢字}", "{漢字}", 6),
        ("{e\u0301}", "{e\u0301}", 3),
    ],
)
def test_the_caret_stands_under_its_token(before, shown, width):
    heading, line, caret = rendered(f"begin\n{before}q end.")
    assert heading.startswith(f"p.mica:2:{len(before) + 1}: ")
    assert (line, caret) == (f"  {shown}q end.", f"  {' ' * width}^")


def test_a_long_line_and_a_long_name_are_cut():
    heading, line, caret = rendered("begin " + ";" * 5000 + "q" * 5000 + " end.")
    assert heading == f"p.mica:1:5007: error: '{'q' * 60}...' is not declared"
    assert line == f"  ...{';' * 80}{'q' * 80}..."
    assert caret.index("^") == line.index("q")


def test_without_the_text_only_the_heading_is_shown():
    assert CompileError("bad", 3, 4).render("p.mica", "") == "p.mica:3:4: error: bad"


def test_an_error_can_be_sent_to_another_process():
    assert str(pickle.loads(pickle.dumps(CompileError("bad", 3, 4)))) == "3:4: error: bad"
