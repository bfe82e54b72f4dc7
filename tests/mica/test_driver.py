import pytest

from mica import driver
from mica.ir.lower import lower
from mica.ir.printer import print_module
from mica.syntax.parser import parse

SOURCE = "program p; var n: int32; begin read(n); write(n * n + n * n) end."


@pytest.mark.parametrize("backend", driver.BACKENDS)
def test_each_level_builds_and_the_module_stays_as_it_was(backend):
    module = lower(parse(SOURCE))
    before = print_module(module)
    results = [
        (
            level,
            any(optimizer.counters.values()),
            driver.build(optimizer.module, backend, level).run("3").output,
        )
        for level, optimizer in driver.optimized(module, backend, ["O0", "O1", "O3"], verify_each=True)
    ]
    assert results == [("O0", False, "18"), ("O1", True, "18"), ("O3", True, "18")]
    assert print_module(module) == before


def test_an_unknown_backend_is_refused():
    with pytest.raises(ValueError, match="choose x86 or llvm"):
        driver.build(lower(parse(SOURCE)), "arm", "O0")
