"""Each case in `corpus/planted/` passes as a test of its own. Here it must fail, with its fault on."""

from pathlib import Path

import pytest
from hypothesis import settings

from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import find_cases, read_case
from fuzz.faults.catalog import all_faults
from fuzz.judge.judge import Judge

CASES = find_cases([Path(__file__).parents[3] / "corpus" / "planted"])
TRIED = CASES if settings.get_current_profile_name() == "long" else CASES[::5]
"""Each needs a compiler of its own, so only the nightly run tries them all."""


@pytest.mark.parametrize("path", TRIED, ids=lambda path: path.stem)
def test_the_case_catches_its_fault(path):
    with Judge(faults=[path.stem]) as judge:
        assert check_case(path, judge).status is Status.FAILED


def test_every_fault_has_a_case():
    assert {path.stem for path in CASES} == {fault.name for fault in all_faults()}
    assert all(read_case(path).faults == (path.stem,) for path in CASES)
