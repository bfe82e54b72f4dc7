"""The planted faults still fit the compiler."""

import pytest

from fuzz.faults.catalog import all_faults
from fuzz.faults.patching import patched_sources

FAULTS = all_faults()


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_patch_applies_and_gives_valid_python(fault):
    assert all(patch.old != patch.new for patch in fault.patches)
    sources = patched_sources([fault.name])
    assert sources
    for module, source in sources.items():
        compile(source, module, "exec")


def test_the_catalog_is_wide():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS) >= 60
    assert sum(fault.counters_only for fault in FAULTS) >= 10
