"""The worked examples of the language, in every build of the compiler."""

import pytest

from mica import driver
from mica.ir.lower import lower
from mica.opt.pipeline import LEVELS
from mica.syntax.parser import parse
from tests.mica.language_cases import CASES


@pytest.mark.parametrize("backend", driver.BACKENDS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_outcome(case, backend):
    module = lower(parse(case.source))
    found = {}
    for level, optimizer in driver.optimized(module, backend, tuple(LEVELS), verify_each=True):
        outcome = driver.build(optimizer.module, backend, level, check_allocation=True).run(case.input)
        found[level] = outcome.transcript(), outcome.ending()
    assert found == dict.fromkeys(LEVELS, (case.transcript, case.ending))
