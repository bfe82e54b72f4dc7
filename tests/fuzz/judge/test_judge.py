"""The judge against a target that misbehaves on demand, and against the real sandbox."""

import os
import signal

import pytest

from fuzz.api import load
from fuzz.failure import Cell, Kind
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, CellResult, Target
from mica.outcome import Outcome

PROGRAM = "var n: int32; begin read(n); writeln(100 div n) end."


class Scripted(Target):
    name, version = "scripted", "1"

    def __init__(self, behave, batch_size=1):
        self.behave, self.batch_size, self.calls = behave, batch_size, 0

    def cells(self, subject):
        return [Cell(self.name, self.name, level) for level in ("O0", "O2")]

    def run(self, subject, cells, *, thorough=False):
        self.calls += 1
        return [
            CellResult(cell, {0: self.behave(cell.level, self.calls, thorough) or subject.outcomes[0]})
            for cell in cells
        ]


def first_look(behave, batch_size=1):
    with Judge([Scripted(behave, batch_size)]) as judge:
        return judge.judge_batch([load(PROGRAM, ["5"])])[0].failures


def test_a_failure_names_its_cells():
    (failure,) = first_look(lambda level, *_: level == "O2" and Outcome("21\n"))
    assert (failure.signature.kind, list(map(str, failure.cells))) == (Kind.WRONG_OUTPUT, ["scripted-O2"])


def test_a_slow_run_is_no_hang_if_it_ends_given_longer():
    slow = Abort(Kind.HANG, "slow")
    assert first_look(lambda _, __, thorough: not thorough and slow) == []
    assert [failure.signature.kind for failure in first_look(lambda *_: slow)] == [Kind.HANG]


def test_a_crash_that_comes_after_the_short_time_limit_is_still_reproduced():
    def slow_crash(_, calls, thorough):
        return Abort(Kind.RUN_CRASH if thorough or calls <= 2 else Kind.HANG, "runaway")

    with Judge([Scripted(slow_crash)]) as judge:
        subject = load(PROGRAM, ["5"])
        (failure,) = judge.judge_batch([subject])[0].failures
        assert judge.reproduce(subject, failure).signature.kind is Kind.RUN_CRASH


def test_a_failure_that_does_not_repeat_counts_if_no_neighbour_explains_it():
    def once(_, calls, __):
        return calls == 1 and Outcome("wrong")

    assert len(first_look(once)) == 1
    assert len(first_look(once, batch_size=8)) == 1


def test_another_kind_of_failure_is_not_a_reproduction():
    subject = load(PROGRAM, ["5"])
    (failure,) = first_look(lambda *_: Outcome("wrong"))
    with Judge([Scripted(lambda *_: Abort(Kind.RUN_CRASH, "boom"))]) as judge:
        assert judge.reproduce(subject, failure) is None


def test_the_matrix_has_eight_cells_and_one_for_a_programs_own_passes(clean_judge):
    subject = Subject.parse(Source(PROGRAM, ("5", "0"), ("ssa", "dce")))
    verdict = clean_judge.judge(subject)
    names = [f"{backend}-O{level}" for backend in ("x86", "llvm") for level in range(4)]
    assert sorted(str(result.cell) for result in verdict.results) == sorted([*names, "x86-passes"])
    assert all(tuple(result.runs.values()) == subject.outcomes for result in verdict.results)


def test_a_run_that_the_reference_cannot_finish_is_not_run(clean_judge):
    subject = Subject.parse(
        Source("var n: int32; begin read(n); while n > 0 do; writeln(n) end.", ("1", "0"))
    )
    verdict = clean_judge.judge(subject)
    assert verdict.failures == []
    assert all(list(result.runs) == [1] for result in verdict.results)


def children(parent):
    with open(f"/proc/{parent}/task/{parent}/children") as file:
        return [int(word) for word in file.read().split()]


@pytest.mark.parametrize("depth", [1, 2])
def test_a_sandbox_killed_from_outside_is_replaced_and_is_no_finding(depth):
    before = set(children(os.getpid()))
    with Judge() as judge:
        assert judge.check(load(PROGRAM, ["5"])) == []
        (server,) = set(children(os.getpid())) - before
        os.kill(server if depth == 1 else children(server)[0], signal.SIGKILL)
        verdict = judge.judge(load(PROGRAM, ["0"]))
        assert (verdict.failures, len(verdict.results)) == ([], 8)
    assert set(children(os.getpid())) <= before
