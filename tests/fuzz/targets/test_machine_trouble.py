"""Trouble with the machine or the installation stops the work, and is never the compiler's failure."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from fuzz.errors import SetupError
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.external import health
from fuzz.targets.mica.server import LEAST_VERSIONS

ROOT = Path(__file__).parents[3]
TEXT = "var a: int32; begin read(a); write(a xor 5) end."
SUBJECT = Subject.parse(Source(TEXT, ("3",)))


def check_under(limit, folder, text, *options):
    (folder / "case.mica").write_text(text)
    command = [sys.executable, "-m", "fuzz", "check", "case.mica", *options]
    script = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", *command]
    done = subprocess.run(script, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the emulator itself reserves 1 GB")
def test_mica_works_under_a_limit_on_address_space_or_says_that_it_cannot(tmp_path):
    assert check_under("-v 2000000", tmp_path, TEXT).returncode == 0
    large = "var a: array[1..260000000] of int8; begin write(1); if false then write(a[1]) end."
    for limit, text in ("-v 2000000", large), ("-v 500000", TEXT):
        done = check_under(limit, tmp_path, text)
        assert done.returncode == 2 and "ulimit -v" in done.stderr


def test_a_compiler_that_an_inherited_limit_starves_is_not_blamed(wrapped, tmp_path):
    target = wrapped("""if grep -q ' ^ ' "$1"; then echo 'cc1: out of memory' >&2; exit 1; fi""")
    done = check_under("-v 2000000", tmp_path, TEXT, "--target", target)
    assert done.returncode == 2 and "ulimit -v 2000000" in done.stderr


@pytest.mark.parametrize(
    ("stand_in", "message"),
    [("raise ModuleNotFoundError", "unicorn is missing"), ("__version__ = '2.0.1'", "2.0.1 is too old")],
)
def test_a_missing_or_old_library_is_named(stand_in, message, tmp_path, monkeypatch):
    (tmp_path / "unicorn.py").write_text(stand_in)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("MICA_EMULATE", "1")
    with pytest.raises(SetupError, match=message), Judge() as judge:
        judge.check(SUBJECT)


def test_the_least_versions_are_those_that_the_package_asks_for():
    asked = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    least = dict(re.match(r"([\w-]+)[>=]=([\d.]+)", each).groups() for each in asked)
    assert LEAST_VERSIONS.items() <= least.items()


def test_a_child_takes_the_standard_library_before_packages_installed_beside_ours(tmp_path):
    site = tmp_path / "site-packages"
    shutil.copytree(ROOT / "fuzz" / "processes", site / "fuzz" / "processes")
    (site / "fuzz" / "__init__.py").touch()
    (site / "fuzz" / "child.py").write_text("import enum, fractions; print(__file__)")
    for name in "enum", "fractions":
        (site / f"{name}.py").write_text("raise SystemExit('an old backport')")
    script = f"""if True:
        import os, runpy
        command = runpy.run_path({str(site / "fuzz/processes/python.py")!r})["module_command"]("fuzz.child")
        os.execv(command[0], command)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", f"{site / 'fuzz' / 'child.py'}\n")


@pytest.mark.parametrize("message", ["as: can't write case.o: 'No space left on device'", ""])
def test_a_full_disk_is_no_finding(message, wrapped, monkeypatch):
    with Judge([wrapped(f"""if grep -q ' ^ ' "$1"; then echo "{message}" >&2; exit 1; fi""")]) as judge:
        if not message:
            assert judge.check(SUBJECT)
            full = os.statvfs_result((4096, 4096, 1000, 3, 3, 1000, 900, 900, 0, 255))
            monkeypatch.setattr(os, "statvfs", lambda _: full)
        with pytest.raises(SetupError, match="TMPDIR"):
            judge.check(SUBJECT)


def test_a_compiler_that_is_killed_once_is_run_again(wrapped, tmp_path):
    lines = f"""if grep -q ' ^ ' "$1" && mkdir "{tmp_path}/once" 2>/dev/null; then
        echo 'gcc: fatal error: Killed signal terminated program cc1' >&2; exit 1; fi"""
    with Judge([wrapped(lines)]) as judge:
        assert judge.check(SUBJECT) == []
    assert (tmp_path / "once").exists()


@pytest.fixture
def real(tmp_path, c_compiler):
    """The compiler that the wrapper calls."""
    path = tmp_path / "bin" / "real"
    path.parent.mkdir()
    path.write_text(f'#!/bin/sh\n[ "$1" != -v ] || exec echo 1.0\nexec {c_compiler} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("change", ["removed", "replaced"])
@pytest.mark.parametrize("which", ["cc.sh", "bin/real"])
def test_a_change_of_the_wrapper_or_of_its_compiler_stops_the_work(which, change, real, wrapped, tmp_path):
    with Judge([wrapped("", compiler='"$(dirname "$0")/bin/real"')]) as judge:
        assert judge.check(SUBJECT) == []
        file = tmp_path / which
        file.unlink() if change == "removed" else file.write_text(file.read_text() + "\n")
        with pytest.raises(SetupError, match=f"{which} was {change}"):
            judge.judge_batch([SUBJECT])


def test_a_compiler_that_no_file_names_is_watched_by_its_work_and_its_version(real, wrapped, monkeypatch):
    monkeypatch.setenv("REAL", str(real))
    with Judge([wrapped("", compiler='"$REAL"')]) as judge:
        real.rename(hidden := real.with_name("hidden"))
        with pytest.raises(SetupError, match="now fails on the known program"):
            judge.check(SUBJECT)
        hidden.rename(real)
    with Judge([wrapped("", """version = ["sh", "-c", '"$REAL" -v']""", '"$REAL"')]) as judge:
        real.write_text(real.read_text().replace("1.0", "2.0"))
        monkeypatch.setattr(health, "_RECHECK_SECONDS", 0)
        with pytest.raises(SetupError, match=r"was '1\.0', and is now '2\.0'"):
            judge.check(SUBJECT)
