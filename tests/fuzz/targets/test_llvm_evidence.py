"""What a report keeps of LLVM's crash messages and modules, and that its command reproduces the bug."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import binding

from fuzz.corpus.files import read_case, subject_of
from fuzz.judge.judge import Judge
from fuzz.targets.llvm import output
from fuzz.targets.llvm.pipelines import LEVELS
from mica.backend.llvm import llvm_text, toolchain
from mica.ir.lower import lower
from mica.syntax.parser import parse

FOUND = Path(__file__).parents[3] / "corpus" / "found"

MODULE = """\
; ModuleID = '<string>'
source_filename = "<string>"

; Function Attrs: nounwind
define void @f(i1 %c) unnamed_addr #0 {
entry:
  br label %top

top:                                              ; preds = %top, %entry
  %x = phi i8 [ 0, %entry ], [ %x, %top ]
  %y = phi i8 [ 0, %entry ], [ %x, %top ]
  call void @mica.record_float(i8 %y)
  br label %top
}

declare void @mica.record(i8) #1

declare void @mica.record_float(i8) #10

attributes #0 = { nounwind }
attributes #1 = { cold }
attributes #10 = { noinline }
"""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (
            "python: /src/lib/GVN.cpp:30: void G::f(int): Assertion `a < 9' failed.",
            "GVN.cpp: Assertion `a < 9' failed.",
        ),
        ("LLVM ERROR: Cannot select: 0x55d0: %v7", "LLVM ERROR: Cannot select: _: _"),
        ("free(): invalid pointer", None),
    ],
)
def test_a_crash_reason_loses_what_differs_between_programs(line, words):
    assert output.crash_reason(line) == words


def test_a_trimmed_module_is_valid_and_has_only_what_it_uses():
    text = output.trimmed(MODULE)
    binding.parse_assembly(text).verify()
    assert [word for word in ("@mica.record(", "cold", ";", "source_filename") if word in text] == []
    assert "noinline" in text and "nounwind" in text


def test_only_a_phi_that_is_its_own_operand_refers_to_itself():
    assert output.self_referring_phis(MODULE) == 1


@pytest.fixture
def run_opt(tmp_path):
    """Runs a printed command on a module. A command that never ends is stopped by its CPU time."""
    major = binding.llvm_version_info[0]
    if not shutil.which(f"opt-{major}"):
        pytest.skip(f"opt-{major} is missing: apt install llvm-{major}")

    def run_opt(command, module):
        (tmp_path / "case.ll").write_text(module)
        tools = "".join(f'{name}() {{ exec {name}-{major} "$@"; }}; ' for name in ("opt", "llc"))
        script = f"ulimit -c 0; ulimit -t 1; {tools}\n{command}"
        return subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)

    return run_opt


@pytest.mark.parametrize("passes", [["instcombine"], ["sroa", *toolchain.PASSES]], ids=["one", "all"])
def test_opt_runs_the_passes_as_llvmlite_does(passes, run_opt):
    # One round of instcombine leaves more to do in `f`.
    text = """var g: int32;
        procedure f(a: int32); var b: int32; begin write(round(b), a) end;
        begin read(g); while g < 9 do begin f(g); inc(g) end end."""
    with toolchain.parsed(llvm_text(lower(parse(text)))) as module:
        before = output.trimmed(str(module))
    with toolchain.parsed(before) as module:
        toolchain.optimize(module, passes)
        after = output.trimmed(str(module))
    done = run_opt(output.opt_command(passes), before)
    assert (done.stderr, output.trimmed(done.stdout)) == ("", after)


@pytest.fixture(scope="module")
def judge():
    with Judge(["llvm"]) as judge:
        yield judge


@pytest.mark.parametrize("path", sorted(FOUND.glob("llvm-*.mica")), ids=lambda path: path.stem)
def test_the_command_in_a_report_reproduces_its_bug(path, judge, run_opt):
    subject = subject_of(path, read_case(path))
    failures = judge.check(subject)
    if not failures:
        pytest.skip("this build of LLVM does not show the bug")
    shown = {each.language: each.text for each in judge.attachments(subject, failures[0])}
    done = run_opt(shown["sh"], shown["llvm"])
    if "diff" in shown:
        assert output.difference(shown["llvm"], output.trimmed(done.stdout)) == shown["diff"] != ""
    elif done.returncode >= 0 and failures[0].witness.cell.level not in LEVELS:
        # Debian's tools have no assertions, so only the form of the command can be checked.
        assert (done.returncode, done.stderr) == (0, "")
        assert "built with assertions" in shown["sh"]
    elif done.returncode >= 0:
        # Debian's opt has no assertions. llvmlite's LLVM has them, and gets the printed module and passes.
        assert (done.returncode, done.stderr) == (0, "")
        assert "built with assertions" in shown["sh"]
        passes = shlex.split(shown["sh"], comments=True)[2].removeprefix("-passes=").split(",")
        script = """if True:
            import resource, sys
            from mica.backend.llvm import toolchain
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            with toolchain.parsed(sys.stdin.read()) as module:
                toolchain.optimize(module, [name for name in sys.argv[1:] if name != "no-op-module"])
        """
        command = [sys.executable, "-c", script, *passes]
        again = subprocess.run(command, input=shown["llvm"], capture_output=True, text=True)
        assert output.crash_reason(again.stderr) == failures[0].signature.detail
