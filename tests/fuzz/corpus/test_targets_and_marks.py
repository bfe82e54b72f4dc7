"""Cases under several targets: marks for each target and version, and cases that a target cannot build."""

from dataclasses import replace

import pytest

from fuzz.corpus.case import KnownFailure
from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import read_case, write_case
from fuzz.corpus.record import mark_case, unmark_case
from fuzz.failure import Cell, Culprit, Kind, Signature
from fuzz.judge.judge import Judge
from fuzz.targets.base import CellResult, Target
from mica.outcome import Outcome


class Compiler(Target):
    """It prints `output` for every program. Without one, it builds no program."""

    def __init__(self, name, version="1", output="wrong"):
        self.name, self.version, self.output = name, version, output

    def cells(self, subject):
        return [Cell(self.name, self.name, "O0")] if self.output else []

    def run(self, subject, cells, *, thorough=False):
        return [CellResult(cell, {0: Outcome(self.output)}) for cell in cells]


@pytest.fixture
def case(tmp_path):
    (path := tmp_path / "case.mica").write_text("begin write(1) end.")
    return path


def status(case, *targets):
    return check_case(case, Judge(targets)).status


def test_each_target_and_version_has_a_mark_of_its_own(case):
    one, other, newer = Compiler("one"), Compiler("other", "7"), Compiler("one", "2")
    mark_case(case, Judge([one, other]), "both")
    assert (status(case, one, other), status(case, newer, other)) == (Status.KNOWN, Status.FAILED)
    for reason in "replaced", "still there":
        mark_case(case, Judge([newer]), reason)
    marks = [(mark.version, mark.reason) for mark in read_case(case).known]
    assert marks == [("1", "both"), ("7", "both"), ("2", "still there")]
    assert check_case(case, Judge([newer])).reason == "still there"
    unmark_case(case, Judge([one]), every_target=False)
    assert [status(case, each) for each in (one, other, newer)] == [Status.FAILED, Status.KNOWN, Status.KNOWN]
    unmark_case(case, Judge([one]))
    assert read_case(case).known == ()


def test_a_mark_that_one_target_no_longer_needs_is_pointed_out(case):
    mark_case(case, Judge([Compiler("one")]), "first")
    mark_case(case, Judge([Compiler("other")]), "second")
    result = check_case(case, Judge([Compiler("one"), Compiler("other", output="1")]))
    assert (result.status, result.reason) == (Status.KNOWN, "first")
    assert "(second), and now passes" in result.notes[-1]


def test_a_released_mark_for_two_targets_still_holds_for_both(case):
    signatures = tuple(Signature(Kind.WRONG_OUTPUT, name, Culprit(name)) for name in ("mica", "cc"))
    write_case(case, replace(read_case(case), known=(KnownFailure("old", signatures, "12"),)))
    mica, cc = Compiler("mica", "0.2"), Compiler("cc", "12")
    assert status(case, mica, cc) is Status.KNOWN
    mark_case(case, Judge([cc]), "new")
    assert status(case, mica, cc) is Status.KNOWN


def test_a_case_that_no_target_builds_is_skipped_even_if_it_is_marked(case):
    unable = Compiler("one", output=None)
    mark_case(case, Judge([Compiler("one")]), "reported")
    assert status(case, unable) is Status.SKIPPED
    partly = check_case(case, Judge([unable, Compiler("other", output="1")]))
    assert (partly.status, partly.notes) == (Status.PASSED, ["not built by one, which has no cell for it"])
