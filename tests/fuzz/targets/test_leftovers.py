"""What is left in the IR, and which of two builds is the worse."""

import random
from collections import Counter

import pytest

from fuzz.targets.mica.comparison import parting_pass
from fuzz.targets.mica.leftovers.flow import loop_depths, loops_of, on_every_path
from fuzz.targets.mica.leftovers.measures import Work, gains, left_in, losses, totals
from mica.ir.lower import lower
from mica.ir.model import Block, Function
from mica.syntax.parser import parse


def reached(starts, without=None):
    found, pending = set(), [each for each in starts if each is not without]
    while pending:
        if (block := pending.pop()) not in found:
            found.add(block)
            pending += [each for each in block.successors if each is not without]
    return found


@pytest.mark.parametrize("seed", range(40))
def test_loops_and_unavoidable_blocks_agree_with_brute_force(seed):
    chooser = random.Random(seed)
    blocks = [Block(str(index)) for index in range(8)]
    for index, block in enumerate(blocks[:-1]):
        block.successors = list(dict.fromkeys([blocks[index + 1], chooser.choice(blocks[1:])]))
        for target in block.successors:
            target.predecessors.append(block)
    function = Function("f", [], None, [], blocks)
    assert {block for block, depth in loop_depths(loops_of(function)).items() if depth} == {
        block for block in blocks if block in reached(block.successors)
    }
    assert on_every_path(function) == {
        block for block in blocks if blocks[-1] not in reached(blocks[:1], block)
    }


def test_an_operation_counts_once_for_each_loop_around_it():
    text = "var g: int32; begin repeat repeat g := g div 3 until false until false end."
    measures = totals(left_in(lower(parse(text))))
    assert [measures[name] for name in ("checks", "checks_in_loops", "slow_operations_in_loops")] == [1, 2, 2]


def left(lines=(), **measures):
    return {"f": Work(Counter(measures), Counter(lines), Counter())}


@pytest.mark.parametrize(
    ("new", "old", "lost", "gained"),
    [
        (left(operations=3, loads=1), left(operations=2), ["loads", "operations"], []),
        (left(operations=2), left(operations=2, operations_in_loops=1), [], ["operations_in_loops"]),
        (left(operations=3), left(operations=1, slow_operations=1), [], []),
        (left([2, 3], operations=2), left([1], operations=1), [], []),
        (left(phi_inputs=3), left(phi_inputs=2), ["phi_inputs"], []),
        (left(phi_inputs=3), left(phi_inputs=2, loads=1), [], ["loads"]),
    ],
    ids=["more", "hoisted", "a trade", "moved to other lines", "placement", "work outranks placement"],
)
def test_which_build_is_worse(new, old, lost, gained):
    assert (losses(new, old), gains(new, old)) == (lost, gained)


def trace(**operations):
    return [("", left(operations=9)), *((name, left(operations=count)) for name, count in operations.items())]


@pytest.mark.parametrize(
    ("worse", "culprit"),
    [
        (trace(fold=9, gvn=8, dce=7), "fold"),
        (trace(fold=9, gvn=6, dce=6), "dce"),
        (trace(fold=8, dce=7), "gvn"),
    ],
    ids=["never made up for", "made up for", "a pass is missing"],
)
def test_the_pass_after_which_a_build_never_catches_up_is_blamed(worse, culprit):
    assert parting_pass(trace(fold=8, gvn=6, dce=5), worse) == culprit
