"""A report as its reader uses it: in a folder that has been moved, with nothing but a shell."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

XOR = "var a: int32; begin read(a); write('is ', a xor 3) end."
WRONG_XOR = "s/ ^ / | /g"
needs_tcc = pytest.mark.skipif(not shutil.which("tcc"), reason="tcc is not installed")


def shell(command, folder, **environment):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"} | environment
    return subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)


def commands(report):
    return re.findall(r"```sh\n(.*?)\n```", report, re.DOTALL)


def compiler(path, before, real="tcc"):
    """Writes a compiler that runs a line of shell on a copy of its source, which is in `$f`."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && exec echo "mycc {path.name[-1]}.0"\n'
        f'f=$(mktemp --suffix=.c); trap \'rm $f\' EXIT; cp "$1" $f; shift\n{before}\n{real} -w $f "$@"\n'
    )
    path.chmod(0o755)


@pytest.fixture
def report_of(tmp_path, mica_fuzz):
    """Checks a program with a compiler that has a bug, and moves the report's folder."""

    def report_of(bug, settings="", program=XOR, name="bits", real="tcc"):
        compiler(tmp_path / "bin/mycc-2", bug, real)
        compiler(tmp_path / "bin/mycc-1", "", real)
        (tmp_path / f"{name}.mica").write_text(program)
        (tmp_path / "mycc.toml").write_text(
            'format = 1\nlanguage = "c"\nversion = ["{here}/bin/mycc-2", "--version"]\nomit = ["atomic"]\n'
            'compile = ["{here}/bin/mycc-2", "{source}", "{level}", "-o", "{program}", "-lm"]\n' + settings
        )
        path = f"{tmp_path}/bin:{os.environ['PATH']}"
        done = mica_fuzz("check", f"{name}.mica", "--input=6", "--target=mycc.toml", "--out=out", PATH=path)
        assert done.returncode == 1, done.stderr
        (tmp_path / f"{name}.mica").unlink()
        moved = (tmp_path / "out").rename(tmp_path / "moved here")
        return moved, (moved / f"{name}.md").read_text()

    return report_of


@needs_tcc
def test_a_report_opens_with_a_test_that_checks_itself(report_of, tmp_path):
    settings = """[levels]\nfast = ["-O2"]\n[report]\ntitle = "mycc: {problem}<< in {pass}>> at {flags}"
        run_test = ["// TEST: {flags}"]\nexplorer = ["mycc{major}"]"""
    folder, report = report_of(f"sed -i '{WRONG_XOR}' $f", settings)
    source = (folder / "bits.c").read_text()
    assert source.startswith("// TEST: -O2\n") and source.count("\n") <= 6
    assert not re.search("read_integer|body|<end>|#include|printf", source)
    assert report.startswith(f"# mycc: wrong code at -O2\n\nThe test (`bits.c`):\n\n```c\n{source}```")
    assert report.index("SIGABRT") < report.index("mycc 2.0") < report.index("fuzzer") < report.index("xor")
    assert "fails: mycc 2.0\nworks: mycc 1.0\n" in report

    own, check = commands(report)
    assert shell(own, folder).returncode == 134
    assert shell(own.replace("mycc-2", "mycc-1"), folder).returncode == 0
    assert "wrong output" in shell(check, folder).stdout

    state = json.loads(base64.urlsafe_b64decode(re.search(r"clientstate/(.*)\)", report)[1]))
    assert state["sessions"][0]["source"] == source
    assert state["sessions"][0]["compilers"] == [{"id": "mycc2", "options": "-O2"}]

    # git bisect runs the script from another folder, and a reducer beside a file that it has changed.
    script = f"'{folder}/bits.sh'"
    assert shell(script, tmp_path).returncode == 0
    assert shell(script, tmp_path, COMPILER=f"{tmp_path}/bin/mycc-1").returncode == 1
    assert shell(script, tmp_path, COMPILER="false").returncode == 125
    for changed, status in (f"{source}\n", 0), ("int main(void) { return 1; }", 1):
        (tmp_path / "bits.c").write_text(changed)
        assert shell(script, tmp_path).returncode == status


@needs_tcc
def test_a_bug_that_needs_printing_keeps_the_emitted_program(report_of):
    folder, report = report_of("sed -i 's/\"is /\"was /' $f", name="it's $(odd)")
    assert shell(commands(report)[0], folder).stdout == "was 5<end>\n"
    assert "Expected output:\n\n```text\nis 5<end>" in report
    assert shell("sh ./*.sh", folder).returncode == 0
    assert shell("sh ./*.sh", folder, COMPILER=f"{folder}/../bin/mycc-1").returncode == 1


@needs_tcc
def test_the_script_for_a_crash_looks_for_its_message(report_of):
    crash = "grep -q ' ^ ' $f && { printf '%s\\n' 'internal compiler error: in fold_xor' "
    crash += "'#0 (/home/me/lib/../cc1.so) https://example.org/a/b' "
    crash += "'cc: note: diagnostic msg: x' >&2; exit 4; }"
    folder, report = report_of(crash, '[report]\ncompile_test = ["// COMPILES"]')
    assert "#0 (cc1.so) https://example.org/a/b\n[exit status 4]" in report
    assert report.startswith("# crash on valid code: internal compiler error: in fold_xor\n")
    assert (folder / "bits.c").read_text().startswith("// COMPILES\n")
    assert [shell("./bits.sh", folder, COMPILER=each).returncode for each in ("", "false", "tcc")] == [
        0,
        125,
        1,
    ]


@needs_tcc
def test_a_hang_gets_a_small_test_and_none_of_the_driver_s_words(report_of):
    hang = "grep -q ' ^ ' $f && { echo 'please attach the crash files' >&2; kill -XCPU $$; }"
    folder, report = report_of(hang, '[report]\ntitle = "[the back end] {problem}"')
    assert report.startswith("# [the back end] compiler hangs\n")
    assert "does not end" in report and "please attach" not in report
    assert (folder / "bits.c").read_text().count("\n") <= 6


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_gcc_gets_a_guilty_pass_and_never_judges_itself(tmp_path, mica_fuzz):
    """This gcc has the bug unless its second pass of jump threading through dominators is off."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gcc").write_text(
        f'#!/bin/sh\ncase "$*" in *-O0*|*-fdisable-tree-dom2*|*-fno-tree-dominator-opts*) ;;\n'
        f"*case.c*) sed -i '{WRONG_XOR}' case.c;; esac\nexec {shutil.which('gcc')} \"$@\"\n"
    )
    (tmp_path / "bin/gcc").chmod(0o755)
    (tmp_path / "bits.mica").write_text(XOR)
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    assert mica_fuzz("check", "bits.mica", "--input=6", "--target=gcc", "--out=.", PATH=path).returncode == 1
    report = (tmp_path / "bits.md").read_text()
    assert re.match(r"# wrong code at -O1 on \S+ in tree-dom2\n", report)
    assert '```c\n/* { dg-do run } */\n/* { dg-options "-O1" } */\n' in report
    assert "cure it:\n\n```text\n-fno-tree-dominator-opts\n-fdisable-tree-dom2\n```" in report
    (verdict,) = re.findall(r"\*\*Verdict:\*\* (.*)", report)
    assert re.match("Confirmed. .*clang", verdict) or "No other C compiler" in verdict


def test_a_campaign_s_commands_work_after_its_folder_is_moved(tmp_path, mica_fuzz, aimed):
    options = "--fault=unused-volatile-read-deleted", "--fail-fast", "--seed=1", "--jobs=1", "--corpus=corpus"
    assert mica_fuzz("run", *options, aimed("volatile"), "--out=night").returncode == 1
    shutil.rmtree(tmp_path / "corpus")
    moved = (tmp_path / "night").rename(tmp_path / "artifact")
    for page in moved / "summary.md", next(moved.glob("findings/*.md")):
        command = commands(page.read_text())[0]
        assert str(tmp_path) not in command
        done = shell(command, page.parent)
        assert done.returncode == 1 and "wrong output" in done.stdout


def test_check_does_not_copy_its_case_over_a_file_of_the_user_s(tmp_path, mica_fuzz):
    (tmp_path / "out").mkdir()
    for folder in tmp_path, tmp_path / "out":
        (folder / "a.mica").write_text(f"var a: int32; begin write(a - 1, 1 - a) end. // {folder.name}")
    check = "check", "--fault=subtraction-commutes", "--out=out"
    assert mica_fuzz(*check, "out/a.mica").returncode == 1
    assert "would overwrite out/a.mica" in mica_fuzz(*check, "a.mica").stderr
    assert (tmp_path / "out/a.mica").read_text().endswith("// out")
