"""The race, on a gcc that is wrapped so that it has bugs whose causes are known."""

import re

import pytest
from click.testing import CliRunner

from fuzz.failure import Culprit, Kind
from fuzz.targets.base import Abort
from scripts.benchmarks.race import main
from scripts.benchmarks.race_parts.causes import crash_cause
from scripts.benchmarks.race_parts.records import Build, Record, Suspect

BUGGY_GCC = """#!/bin/sh
case "$*" in
  *-O3*case.c*)
    if grep -q CRASH case.c; then
      echo "case.c:$$:1: internal compiler error: in fold, at fold.c:12" >&2; exit 1
    fi
    case "$*" in *-fdisable-tree-vrp1*) ;; *) set -- -DBROKEN "$@" ;; esac
esac
exec gcc "$@"
"""
WRONG = """int test(void) {
#ifdef BROKEN
  return 1;
#endif
  return 0;
}
"""
DRIVER = 'int printf(const char *, ...); int test(void); int main(void) { printf("%d", test()); }'


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def race(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_a_peers_failures_are_counted_by_cause_and_undefined_behaviour_is_not(tmp_path):
    gcc, out = script(tmp_path / "gcc", BUGGY_GCC), tmp_path / "race"
    generator = f"#!/bin/sh\ncat >func.c <<'E'\n{WRONG}E\ncat >driver.c <<'E'\n{DRIVER}\nE\n: >init.h\n"
    options = [f"--target=gcc={gcc}", f"--out={out}", "--side=yarpgen", "--seed=1"]
    options += ["--yarpgen", script(tmp_path / "yarpgen", generator)]
    # The clock cannot be trusted to fit a program in, so it is raised until one has counted.
    for seconds in range(1, 30):
        race(*options, f"--time={seconds / 4}s", "--examine-time=0.000001s")
        if (record := Record(out / "yarpgen")).suspects():
            break
    overflow = WRONG.replace("return 0;", "volatile int most = 2147483647; return most + 1;")
    for name, source in {
        "crash": f"/* CRASH */{WRONG}",
        "again": "/* CRASH */",
        "overflow": overflow,
    }.items():
        record.add_suspect(Suspect(name, 7 + len(name), name, (Build(source, ("-O3",), DRIVER),)))
    race(*options, f"--time={seconds / 4}s")

    printed = race("--out", out).output
    assert re.search(r"s  wrong code in tree-vrp  .* first in seed-\d+-1 with .* -O3\)", printed)
    assert "at   12 s  crash in fold, at fold.c:12  (met 2 times, first in again with -O3)" in printed
    assert "not counted, 1 times: the other compiler does not run it cleanly" in printed
    assert re.search(r"^yarpgen .* 0 +2$", printed, re.MULTILINE)
    assert "holds a race on another compiler" in race("--target=clang", "--out", out).output


@pytest.mark.parametrize(
    ("detail", "culprit", "cause"),
    [
        (
            "internal compiler error: in f, at a.c:9; unrecognizable insn: plus",
            "vregs",
            "crash in f, at a.c:9",
        ),
        (
            "internal compiler error: Segmentation fault",
            "dom3",
            "crash in dom: internal compiler error: Segm",
        ),
        ("fatal error: error in backend: Cannot select: _: v4i8 = abs _", None, "crash: cannot select abs"),
    ],
)
def test_a_crash_is_named_without_what_varies_between_its_programs(detail, culprit, cause):
    abort = Abort(Kind.COMPILER_CRASH, "", detail, culprit and Culprit(culprit, is_pass=True))
    assert crash_cause(abort).startswith(cause)


def test_a_refusal_is_no_bug():
    assert crash_cause(Abort(Kind.WRONG_DIAGNOSTIC, "", "error: unknown builtin")) is None
