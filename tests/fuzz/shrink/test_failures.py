from fuzz.failure import Cell, Culprit, Failure, Kind, Mismatch, Signature
from fuzz.shrink import shrink_failure
from fuzz.subject import Source, Subject

CELL = Cell("toy", "toy", "O1")
FAILURE = Failure(
    Signature(Kind.WRONG_OUTPUT, "toy", Culprit("toy")), Mismatch(Kind.WRONG_OUTPUT, CELL, "", run=1), (CELL,)
)
START = Subject.parse(
    Source("var a: int8; begin read(a); write(1); write(a div 2); write(a xor 3) end.", ("1", "2"))
)


class HastyJudge:
    """Sees the failure wherever there is a `div`, but a thorough run needs another word as well."""

    def __init__(self, really_needed):
        self.really_needed = really_needed

    def reproduce(self, subject, failure, *, thorough=False):
        holds = "div" in subject.text and (not thorough or self.really_needed in subject.text)
        return failure if holds else None


def test_the_result_is_the_last_case_that_a_thorough_run_confirms():
    seen = []
    shrunk = shrink_failure(
        START, FAILURE, [HastyJudge("read")], on_improve=lambda best: seen.append(best.source)
    )
    assert "read" not in seen[-1].text
    assert shrunk.confirmed
    assert shrunk.subject.source == [source for source in seen if "read" in source.text][-1]


def test_a_failure_that_does_not_repeat_is_given_back_whole():
    shrunk = shrink_failure(START, FAILURE, [HastyJudge("no such word")])
    assert not shrunk.confirmed
    assert shrunk.subject is START


def test_the_input_that_showed_the_failure_is_tried_first():
    seen = []
    shrink_failure(START, FAILURE, [HastyJudge("div")], on_improve=lambda best: seen.append(best.inputs))
    assert next(inputs for inputs in seen if len(inputs) == 1) == ("2",)
