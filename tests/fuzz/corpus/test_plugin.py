"""The pytest plugin, in a repository that is not this one."""

import sys

import pytest

from fuzz.corpus.case import Case, KnownFailure
from fuzz.corpus.files import write_case
from fuzz.corpus.record import mark_case, record_case

PROGRAM = "var a, b: int32; begin read(a, b); writeln(a div b, a div b) end."


def test_each_case_is_a_test_of_its_own(pytester, clean_judge):
    paths = {name: pytester.path / f"{name}.mica" for name in ("good", "lost", "known", "mended", "damaged")}
    for name, path in paths.items():
        path.write_text(PROGRAM)
        record_case(path, clean_judge, ["7 2"])
        recorded = path.read_text()
        if name != "good":
            path.write_text(recorded.replace("redundancies_numbered = 1", "redundancies_numbered = 2"))
        if name in ("known", "mended"):
            mark_case(path, clean_judge, "it is reported")
    paths["mended"].write_text(paths["mended"].read_text().replace("numbered = 2", "numbered = 1"))
    paths["damaged"].write_text(recorded.replace("format = 1", "format = one"))

    result = pytester.runpytest_subprocess("-n", "2", "-rx")
    result.assert_outcomes(passed=2, failed=2, xfailed=1)
    for words in "1 below its recorded minimum of 2", "damaged record", "it is reported", "now passes":
        assert words in result.stdout.str()


PICKY = """
from fuzz.api import Cell, CellResult, Target

class Picky(Target):
    name, version = "picky", "1"

    def cells(self, subject):
        return [] if " div " in subject.text else [Cell("picky", "picky", "O0")]

    def run(self, subject, cells, *, thorough=False):
        print("noise on standard output")
        return [CellResult(cell, dict(enumerate(subject.outcomes))) for cell in cells]
"""


def test_a_case_that_the_projects_own_target_cannot_build_is_skipped(pytester):
    pytester.makeini("[pytest]\npythonpath = tools\nmica_targets = picky:Picky")
    (pytester.mkdir("tools") / "picky.py").write_text(PICKY)
    pytester.makefile(".mica", divides=PROGRAM, plain="begin write(1) end.")
    result = pytester.runpytest_subprocess("-rs")
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["SKIPPED*divides.mica*not built by picky*"])


def test_a_project_may_have_modules_with_our_names_and_unreadable_folders(pytester, unprivileged):
    pytester.makepyfile(
        fuzz="MINE = True", test_mine="def test():\n    import fuzz, mica\n    assert fuzz.MINE"
    )
    pytester.mkpydir("mica")
    pytester.makeini("[pytest]\nnorecursedirs = private")
    pytester.makefile(".mica", case="begin write(1) end.")
    private = pytester.mkdir("private")
    private.chmod(0)
    result = pytester.run(*unprivileged, sys.executable, "-m", "pytest")
    private.chmod(0o700)
    result.assert_outcomes(passed=2)


@pytest.mark.parametrize(("options", "tests"), [("", 1), ("-p no:mica-fuzz", 0)])
def test_the_plugin_can_be_turned_off(pytester, options, tests):
    pytester.makefile(".mica", case="begin write(1) end.")
    result = pytester.runpytest_subprocess("--collect-only", *options.split())
    assert result.stdout.str().count("<CaseItem case>") == tests, result.stderr.str()


def test_a_marked_case_that_passes_can_be_made_an_error(pytester):
    write_case(pytester.path / "mended.mica", Case("begin end.", known=(KnownFailure("reported", ()),)))
    result = pytester.runpytest_subprocess("-W", "error::pytest_mica_fuzz.KnownFailurePasses")
    result.assert_outcomes(failed=1)
