"""The text that an emitted program prints tells the whole outcome of each run."""

import pytest

from fuzz.emit import transcript
from fuzz.subject import Source, Subject
from mica.outcome import Outcome

PROGRAM = """var port: volatile float64; n: int8;
begin read(n); write('<end>'); port := 1.5;
  writeln(port / n, 1 div n)
end."""
ONE_AND_A_HALF = "<float 3FF8000000000000>"


def test_each_event_has_its_mark_and_is_read_back():
    subject = Subject.parse(Source(PROGRAM, ("1", "0")))
    start = f"<<end><write port {ONE_AND_A_HALF}><read port {ONE_AND_A_HALF}>"
    text = f"{start}{ONE_AND_A_HALF}1\n<end>\n{start}<float 7FF0000000000000><trap divide 3>\n"
    assert transcript.expected(subject) == text
    assert transcript.parse(text) == (list(subject.outcomes), "")


@pytest.mark.parametrize("rest", ["2", "2<end>", "<trap unheard-of 1>\n", "<<end>\n"])
def test_a_run_without_a_proper_end_is_left_over(rest):
    assert transcript.parse(f"1<end>\n{rest}") == ([Outcome("1")], rest)
