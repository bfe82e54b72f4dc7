"""Which stage of Mica a wrong run is blamed on."""

import pytest

from fuzz.api import Judge, load
from fuzz.failure import Culprit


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
