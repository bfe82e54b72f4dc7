"""The routines that stand for bit built-ins and vectors agree with the reference, which shares no code."""

import pytest

from mica import driver
from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.syntax.parser import parse
from mica.syntax.printer import print_program
from mica.tree.types import INTEGERS
from tests.intrinsic_programs import OF_EVERY_LANE, every_operation


@pytest.mark.parametrize("type", [*INTEGERS, *OF_EVERY_LANE], ids=str)
def test_every_operation(type):
    subject = every_operation(type, runs=200 if type in INTEGERS else 12)
    module = lower(parse(print_program(parse(subject.text))))
    executable = driver.build(parse_module(print_module(module)), "x86", "O0")
    for input, expected in zip(subject.inputs, subject.outcomes, strict=True):
        assert expected.trap is None
        assert executable.run(input).output.splitlines() == expected.output.splitlines(), input
