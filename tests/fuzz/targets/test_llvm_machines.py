"""The llvm target's default pipelines: the machines that programs draw, and what a failure there reports."""

import pytest

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.llvm import machines, output

STORES = """var a, b: array[0..3] of int32;
    begin read(b[0], b[1], b[2], b[3]);
      a[0] := b[0] xor 1; a[1] := b[1] xor 2; a[2] := b[2] xor 3; a[3] := b[3] xor 4; write(0)
    end."""
COPY = """var a, b, c: array[0..3] of int32;
    begin a[0] := b[0] xor c[0]; a[1] := b[1] xor c[1]; a[2] := b[2] xor c[2]; a[3] := b[3] xor c[3] end."""


@pytest.fixture(scope="module")
def target():
    with Judge(["llvm"]) as judge:
        yield judge.targets["llvm"]


def program(text, *flags, seed=0):
    return Subject.parse(Source(text, ("1 2 3 4",), seed=seed, flags=tuple(("llvm", each) for each in flags)))


def test_a_program_draws_one_machine_that_runs_and_two_that_do_not(target):
    seen = set()
    for source in target.draw([Source(STORES, seed=seed) for seed in range(600)]):
        drawn = [machines.MACHINES[flag] for _, flag in source.flags if flag.startswith("-mtriple")]
        assert [each.runs_here for each in drawn] == [True, False, False]
        assert len({each.level for each in drawn}) == 3
        seen.update(drawn)
    assert seen >= {each for each in machines.MACHINES.values() if each.level != machines.HOST_LEVEL}


def test_every_machine_compiles_a_small_program(target):
    for flags, machine in machines.MACHINES.items():
        subject = program(STORES, flags)
        (result,) = target.run(subject, [Cell("llvm", "llvm", machine.level)])
        expected = {0: subject.outcomes[0]} if machine.runs_here else {}
        assert (result.abort, result.runs) == (None, expected), flags


def test_a_case_with_an_unknown_machine_is_not_built(target):
    subject = program(STORES, "-mtriple=vax")
    assert (target.cells(subject), target.why_no_cells(subject)) == ([], "has no machine '-mtriple=vax'")


def test_adjacent_statements_are_vectorized_for_another_architecture(target):
    subject = program(COPY, "-mtriple=s390x-unknown-linux-gnu -mcpu=z13", "s390x: opt -O3")
    crash = Mismatch(Kind.COMPILER_CRASH, Cell("llvm", "llvm", "s390x"), "")
    module, command = target.attachments(subject, crash)
    assert module.suffix == ".ll" and "xor <4 x i32>" in module.text and "s390x" in module.text
    assert "-mcpu=z13" in command.text


def test_a_wrong_run_with_no_pass_at_all_is_the_backends_and_leaves_no_limit_behind(target):
    subject, cell = program("begin write(1) end."), Cell("llvm", "llvm", machines.HOST_LEVEL)
    subject.executions = program("begin write(2) end.").executions
    assert target.blame(subject, Mismatch(Kind.WRONG_OUTPUT, cell, "", run=0)).name.endswith(" backend")
    module, _ = target.attachments(program("begin write(1) end."), Mismatch(Kind.COMPILER_CRASH, cell, ""))
    assert "tail call" in module.text


def test_the_machine_verifiers_complaint_is_the_reason():
    log = "# After Machine Sinking\n\n*** Bad machine code: %12 is not live ***\n- function: f\n"
    assert output.verifier_complaint(log) == "LLVM ERROR: _ is not live. After Machine Sinking"
    assert output.verifier_complaint("LLVM ERROR: other") is None
