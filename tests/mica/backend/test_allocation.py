"""The register allocator's choices, the order of parallel moves, and the checker that watches both."""

import itertools
import re

import pytest

from mica.backend import x86
from mica.backend.x86 import allocation, compiler, intervals
from mica.backend.x86.machine import Fixed
from mica.backend.x86.moves import sequence_moves
from mica.backend.x86.operands import RAX, RBX, RDX, RSP, XMM, Memory
from mica.ir.parser import parse_module

BUSY = parse_module("""
    function id(%x: int64): int64
    entry:
      return %x
    function work(%first: int64, %second: int64, %kept: int64)
    entry:
      jump loop
    loop:
      %a = phi int64 [entry: %first], [body: %b]
      %b = phi int64 [entry: %second], [body: %a]
      %q = div checked int64 %a, %kept
      %more = lt %q, 9
      branch %more, body, end
    body:
      %c = call id(%q)
      %d = add int64 %c, 5
      %e = add int64 %d, %c
      write %e
      jump loop
    end:
      write %b
      return
    function program()
    entry:
      call work(1, 100, 2)
      return""")


def assert_rejected(complaint):
    with pytest.raises(x86.InvalidAllocation, match=complaint):
        x86.compile_module(BUSY, check_allocation=True)


def corrupt(monkeypatch, change):
    def allocate(function):
        allocation.allocate(function)
        if function.label.name == "work":
            change(function, [operation for block in function.blocks for operation in block.operations])

    monkeypatch.setattr(compiler, "allocate", allocate)


def test_the_checker_accepts_a_right_allocation():
    assert x86.compile_module(BUSY, check_allocation=True).run("").output == "51"


def test_the_checker_rejects_two_live_values_in_one_place(monkeypatch):
    def share(function, operations):
        call = next(operation for operation in operations if operation.pattern.__name__ == "call")
        operations[operations.index(call) + 1].result.location = call.result.location

    corrupt(monkeypatch, share)
    assert_rejected(r"work\.body: .* does not hold its input")


def test_the_checker_rejects_a_divisor_in_rdx(monkeypatch):
    def misplace(function, operations):
        division = next(operation for operation in operations if operation.late)
        division.late.location = RDX
        operations[0].moves = sequence_moves(operations[0].copies)

    corrupt(monkeypatch, misplace)
    assert_rejected(r"\(divide\) reads rdx")


def test_the_checker_rejects_a_register_that_is_not_saved(monkeypatch):
    corrupt(monkeypatch, lambda function, operations: function.saved.pop())
    assert_rejected("does not save")


def test_the_checker_rejects_a_register_of_the_wrong_kind(monkeypatch):
    def misplace(function, operations):
        next(operation for operation in operations if operation.result).result.location = XMM[3]

    corrupt(monkeypatch, misplace)
    assert_rejected("cannot hold its result")


def test_the_checker_rejects_values_that_a_call_destroys(monkeypatch):
    def forget_calls(function):
        built = intervals.build_intervals(function)
        built.clobbers.pop(allocation.CALLER_SAVED, None)
        return built

    monkeypatch.setattr(allocation, "build_intervals", forget_calls)
    assert_rejected(r"work\.(loop|body)")


def test_the_checker_rejects_liveness_that_ignores_back_edges(monkeypatch):
    monkeypatch.setattr(intervals, "solve_liveness", lambda successors, exposed, killed: (exposed, killed))
    monkeypatch.setattr(allocation, "CALLER_SAVED", 0)
    assert_rejected(r"work\.loop")


def test_the_checker_rejects_phi_copies_that_overwrite_each_other(monkeypatch):
    def in_order(copies):
        return [(target.location, source.location) for target, source in copies]

    monkeypatch.setattr(allocation, "sequence_moves", in_order)
    assert_rejected("leaves the wrong value")


def test_every_parallel_copy_among_four_places():
    places = [RAX, RBX, Memory(RSP, 0), Memory(RSP, 8)]
    for sources in itertools.product([*places, 42], repeat=len(places)):
        state = {place: place for place in [*places, 42]}
        copies = [(Fixed(target), Fixed(source)) for target, source in zip(places, sources, strict=True)]
        for target, source in sequence_moves(copies):
            state[target] = state[source]
        assert tuple(state[place] for place in places) == sources


def test_values_that_a_loop_does_not_use_are_spilled_first():
    idle = [f"%idle{n}" for n in range(20)]
    reads = "\n".join(f"{name} = read checked int64" for name in ["%step", *idle, "%limit"])
    writes = "\n".join(f"write {name}" for name in [*idle, "%step", "%limit"])
    text = x86.assembly(
        parse_module(f"""
        function program()
        entry:
          {reads}
          jump loop
        loop:
          %i = phi int64 [entry: 0], [loop: %next]
          %next = add int64 %i, %step
          %more = lt %next, %limit
          branch %more, loop, end
        end:
          {writes}
          return""")
    )
    loop = re.search(r"program\.loop:\n(.*)program\.end:", text, re.DOTALL)[1]
    assert [line.split()[0] for line in loop.splitlines()] == ["add", "cmp", "jl"]
    assert "[" not in loop
    assert "[rsp" in text
