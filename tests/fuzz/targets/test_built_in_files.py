"""What the built-in target files assume of gcc and clang."""

import shutil

import pytest

from fuzz.failure import Cell, Kind, Mismatch
from fuzz.subject import Source, Subject
from fuzz.targets.external import bugs
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.diagnosis import Trial
from fuzz.targets.external.target import ExternalTarget

needs_clang = pytest.mark.skipif(not shutil.which("clang"), reason="clang is missing")
SUM = "var a: array[0..63] of int32; i, s: int32; begin read(a[3]); for i := 0 to 63 do s := s +% a[i] end."


def description_of(name):
    return read_description(built_in_descriptions()[name])


@pytest.mark.parametrize(
    ("line", "is_changed"),
    [
        ("y = 0.0 - x;", True),
        ("y = -fabs(x) + 0.0;", True),
        ("y = 0.0 + -(double)n;", True),
        ("y = -fabs(x) - -0.0;", True),
        ("y = x + 0.0;", False),
        ("y = -x + 0.05 - 10.0 - x;", False),
    ],
)
def test_gccs_subtraction_from_zero_is_worked_around_in_each_of_its_forms(line, is_changed):
    assert ("volatile" in bugs.show_workaround(line, description_of("gcc").bugs)) == is_changed


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is missing")
def test_gcc_draws_what_it_lists_but_for_flags_that_change_the_meaning():
    description = ExternalTarget(description_of("gcc")).toolchain.description
    flags = {flag for pool in description.pools for flag in pool.flags}
    assert {"-fno-tree-fre", "-fno-ivopts", "-fschedule-insns", "-fira-algorithm=priority"} <= flags
    assert flags.isdisjoint({"-ffast-math", "-fno-signed-zeros", "-fpack-struct", "-ftree-forwprop"})


def test_llvms_options_reach_the_linker_only_under_lto():
    def arguments(*flags):
        return description_of("clang").with_flags(flags).levels["O2"]

    assert arguments("-mllvm -slp-threshold=-20", "-flto=thin")[-1] == "-Wl,-plugin-opt=-slp-threshold=-20"
    assert arguments("-mllvm -slp-threshold=-20") == ("-O2", "-mllvm", "-slp-threshold=-20")


@needs_clang
def test_a_pass_that_runs_in_the_linker_is_blamed(monkeypatch):
    """Instruction selection stands for a bad pass. Under -flto only the linker runs it."""
    target = ExternalTarget(description_of("clang"))
    subject = Subject.parse(Source(SUM, flags=(("clang", "-flto"),)))
    if not target.cells(subject):
        pytest.skip("the linker cannot do -flto")

    def works(trial, extra):
        log = trial.attempt(extra).build.errors.splitlines()
        return not any("BISECT: running" in line and "Instruction Selection" in line for line in log)

    monkeypatch.setattr(Trial, "works", works)
    mismatch = Mismatch(Kind.WRONG_OUTPUT, Cell("clang", "clang", "O2"), "", run=0)
    assert "Instruction Selection" in target.blame(subject, mismatch).name


@needs_clang
def test_clang_takes_the_flags_for_hexagon():
    target = ExternalTarget(description_of("clang-cross"))
    (flag,) = (each for each in target.toolchain.description.pools[0].flags if "hexagon" in each)
    if "hexagon" not in target.toolchain.ask(("clang", "-print-targets")).output:
        pytest.skip("this clang has no backend for Hexagon")
    assert target.cells(Subject.parse(Source(SUM, flags=(("clang-cross", flag),))))
