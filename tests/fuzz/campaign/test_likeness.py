"""Which shrunk failures are one bug, which may be, and how reports say so."""

from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.campaign.triage.likeness import are_one_bug, is_same_bug, may_be_one_bug
from fuzz.campaign.workers.causes import cause_of
from fuzz.corpus.files import read_case
from fuzz.failure import Culprit, Kind, Signature
from fuzz.judge.judge import Judge
from fuzz.results.cause import Cause
from fuzz.subject import Source, Subject

WRONG_VALUE = "output line _: expected _, got _"
LOST_TRAP = "expected _ at line _, got normal end"


def failure(
    constructs, culprit="gvn", symptom=WRONG_VALUE, kind=Kind.WRONG_OUTPUT, level="O2", detail="", **more
):
    signature = Signature(kind, "cc", Culprit(culprit, is_pass=culprit != "cc"), detail)
    return Cause(signature, cells=(level,), constructs=tuple(constructs.split()), symptom=symptom, **more)


def crash(constructs, detail):
    return failure(constructs, "cc", kind=Kind.COMPILER_CRASH, detail=detail)


CLAIM = failure("aggregate", "alias analysis", kind=Kind.BROKEN_CLAIM)
DISAGREEMENT = failure("", kind=Kind.COUNTERS_DISAGREE)


@pytest.mark.parametrize(
    ("one", "other", "same", "likely"),
    [
        (failure("division *"), failure("division and"), True, True),
        (failure("loop"), failure("loop call", kind=Kind.INVALID_IR), True, True),
        (failure("loop xor"), failure("loop division"), False, True),
        (failure(""), failure("xor"), True, True),
        (failure("", "cc"), failure("xor", "cc"), False, True),
        (failure("*", symptom=LOST_TRAP), failure("-", symptom=LOST_TRAP), True, True),
        (failure("*", symptom=LOST_TRAP), failure("-", symptom=LOST_TRAP, level="O1"), False, True),
        (failure("*", "cc", LOST_TRAP), failure("-", "cc", LOST_TRAP), False, True),
        (failure("float >=", "cc"), failure("aggregate loop *", "cc"), False, False),
        (failure("float", "cc"), failure("*", "cc", LOST_TRAP), False, True),
        (failure("*", "cc", LOST_TRAP), failure("float", "cc"), False, True),
        (failure("float loop", "cc"), failure("aggregate loop *", "cc"), False, True),
        (failure("*", "cc"), failure("loop *", "cc"), True, True),
        (failure("*", "cc"), failure("loop *", "cc", level="O3"), False, True),
        (failure("*", "cc", choices=("-fwrapv",)), failure("loop *", "cc"), False, True),
        (failure("*", "cc", cures=("-fno-a",)), failure("*", "cc", cures=("-fno-a", "-fno-b")), False, True),
        (failure("<=", "cc", cures=("-fno-a",)), failure(">=", "cc", cures=("-fno-a",)), False, True),
        (crash("*", "in f, at a.cc:7"), crash("xor", "in f, at a.cc:7"), True, False),
        (
            crash("*", "Found 1 machine code errors"),
            crash("xor", "Found 1 machine code errors"),
            False,
            False,
        ),
        (crash("*", "-fcompare-debug failure"), crash("xor", "-fcompare-debug failure"), False, False),
        (crash("*", "in extract_insn, at a.cc:7"), crash("xor", "in extract_insn, at a.cc:7"), False, False),
        (failure("aggregate"), failure("aggregate", "forward"), False, True),
        (failure("xor"), failure("division", "fold"), False, False),
        (CLAIM, failure("aggregate", "forward"), True, True),
        (CLAIM, failure("aggregate loop", "licm"), False, True),
        (
            DISAGREEMENT,
            replace(failure("xor"), other_signatures=(DISAGREEMENT.signature,)),
            False,
            False,
        ),
    ],
)
def test_two_failures(one, other, same, likely):
    assert (are_one_bug(one, other), may_be_one_bug(one, other)) == (same, likely)


@pytest.mark.parametrize(
    ("marked", "other", "known"),
    [
        (failure("*"), failure("*", symptom=LOST_TRAP), True),
        (failure("*"), failure("* loop"), False),
        (failure("*", details=("int32 * int32 0",)), failure("*", details=("int32 * int32 1",)), False),
        (failure("*"), failure("*", level="O3"), False),
        (failure("*"), failure("*", choices=("unions",)), False),
        (failure("*"), failure("*", cures=("-fno-a",)), False),
        (crash("*", "Internal error 2007"), crash("* loop", "Internal error 2007"), True),
        (crash("* loop", "Internal error 2007"), crash("*", "Internal error 2007"), False),
        (failure("-", kind=Kind.WRONG_DIAGNOSTIC), failure("- =", kind=Kind.WRONG_DIAGNOSTIC), True),
        (failure("-", kind=Kind.WRONG_DIAGNOSTIC), failure("shl", kind=Kind.WRONG_DIAGNOSTIC), False),
        (crash("*", "Segmentation fault"), crash("* loop", "Segmentation fault"), False),
    ],
)
def test_a_failure_is_known_only_if_its_whole_cause_is(marked, other, known):
    assert is_same_bug(marked, other) is known


def test_a_program_that_fails_in_two_passes_joins_their_findings():
    def cause(statements):
        subject = Subject.parse(Source(f"var a, b: int32; begin read(a, b); {statements} end.", ("5 3",)))
        verdict = judge.judge(subject)
        return cause_of(judge, subject, verdict.failures[0], verdict)

    with Judge(faults=["subtraction-commutes"]) as judge:
        local = cause("write(a -% b, b -% a)")
        across_blocks = cause("write(a -% b); if a > b then write(b -% a)")
    assert [each.signature.culprit.name for each in (local, across_blocks)] == ["lvn", "gvn"]
    assert are_one_bug(local, across_blocks)
    assert not are_one_bug(replace(local, other_signatures=()), across_blocks)


def test_wrong_code_is_linked_with_the_claim_that_it_breaks():
    case = read_case(Path(__file__).parents[3] / "corpus/planted/var-parameters-never-alias.mica")
    subject = Subject.parse(case.source())
    with Judge(faults=case.faults) as judge:
        verdict = judge.judge(subject)
        kinds = {each.kind for _, each in judge.signatures_by_cell(subject, verdict, "mica")}
    assert [each.signature.kind for each in verdict.failures] == [Kind.WRONG_OUTPUT]
    assert kinds == {Kind.WRONG_OUTPUT, Kind.BROKEN_CLAIM}
