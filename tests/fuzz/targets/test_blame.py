"""Which stage of Mica a failure is blamed on, and what the report shows of that stage."""

import pytest

from fuzz.api import Judge, load
from fuzz.failure import Culprit
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.targets.mica.ir_interpreter import interpret_ir
from mica.ir.lower import lower
from mica.opt.pipeline import optimize_levels


@pytest.fixture(scope="module")
def judge():
    with Judge(faults=["subtraction-commutes"]) as judge:
        yield judge


@pytest.mark.parametrize(
    "statement",
    [
        pytest.param(f"case n of {'; '.join(f'{10 + k}: g := {k}' for k in range(150))} end", id="case"),
        pytest.param(f"if {' or '.join(f'(n = {10 + k})' for k in range(150))} then g := 1", id="or"),
        pytest.param(f"g := {' xor '.join(['zero()'] * 150)}", id="calls"),
    ],
)
def test_a_statement_of_many_blocks_does_not_shift_the_blame_to_the_front_end(judge, statement):
    text = f"""
        var n, i, g: int32;
        function zero: int32; begin end;
        begin read(n); for i := 1 to 50 do {statement}; g := n - 1; write(1 - n) end."""
    (failure,) = judge.check(load(text, ["5"]))
    assert failure.signature.culprit == Culprit("lvn", is_pass=True)


@pytest.mark.parametrize(
    ("fault", "body", "culprit", "titles"),
    [
        (
            "prefix-operators-reversed",
            "write(- not n)",
            "front end",
            ["The IR from the front end, which is already wrong"],
        ),
        ("subtraction-commutes", "write(n - 1, 1 - n)", "lvn", ["What lvn did to the IR"]),
        (
            "unordered-is-less",
            "write(x < 1.0)",
            "x86 backend",
            ["The IR at O0, which is still right", "The code made from it"],
        ),
        (
            "shift-count-reaches-encoder",
            "write(n shl 1000)",
            "x86 backend",
            ["The exception", "The IR at O0"],
        ),
    ],
)
def test_each_stage_has_its_own_attachments(fault, body, culprit, titles):
    subject = load(f"var n: int32; x: float64; begin read(n, x); {body} end.", ["5 nan"])
    with Judge(faults=[fault]) as judge:
        (failure,) = judge.check(subject)
        assert failure.signature.culprit.name == culprit
        assert [attachment.title for attachment in judge.attachments(subject, failure)] == titles


def test_the_ir_interpreter_that_assigns_blame_agrees_with_the_reference():
    for seed in range(25):
        sample = generate(seed, Profile(size=15, inputs=2, never=("large_arrays",)))
        for level, optimizer in optimize_levels(lower(sample.program), ["O0", "O3"]):
            outcomes = tuple(interpret_ir(optimizer.module, text, 10**6) for text in sample.inputs)
            assert outcomes == sample.outcomes, (seed, level)
