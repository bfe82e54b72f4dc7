"""The target `opt`: which opt it takes, its pipelines, and the plugin of docs/llvm-pass.md."""

import json
import os
import re
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.corpus.files import read_case
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.judge.judge import Judge
from fuzz.migrations import current_marks
from fuzz.subject import Source, Subject
from fuzz.targets.difference import wrong_behaviour
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.process import Finished
from fuzz.targets.opt.promises import without_new_promises
from fuzz.targets.opt.without_llc import LLC
from fuzz.targets.registry import open_target

pytestmark = pytest.mark.skipif(not shutil.which("opt-22"), reason="opt-22 is missing: apt install llvm-22")

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "llvm-pass"
TWICE = "var a, b: int32; begin read(a, b); write((a xor b) and (a xor b)) end."


def target_file(folder, passes, name="mine", more=""):
    path = folder / f"{name}.toml"
    path.write_text(f'format = 1\nbase = "opt=opt-22"\n[pipeline]\npasses = "{passes}"\n{more}')
    return path


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture(scope="module")
def plain():
    with Judge(["opt"]) as judge:
        yield judge.targets["opt"]


def test_the_newest_opt_agrees_with_the_reference_at_each_level(plain):
    assert int(re.search(r"version (\d+)", plain.version)[1]) >= 22
    samples = [generate(seed, Profile(size=25, never=("volatile", "atomic"))) for seed in (1, 2, 3)]
    for sample, source in zip(samples, plain.draw([each.source for each in samples]), strict=True):
        sample.source = source
    for sample, results in zip(samples, plain.run_batch(samples), strict=True):
        assert [each.cell.level for each in results] == ["alone", "mixed", "poison"]
        assert all(each.runs == {at: sample.outcomes[at] for at in sample.conclusive} for each in results)


def test_opt_takes_every_step_that_can_be_drawn(plain):
    drawn = plain.draw([Source(TWICE, seed=seed) for seed in range(plain.batch_size * 200)])
    flags = {flag for source in drawn for flag in source.flags if flag[1].startswith("mixed: ")}
    subject = Subject.parse(Source(TWICE, ("1 2",), flags=tuple(sorted(flags))))
    (result,) = plain.run(subject, [cell for cell in plain.cells(subject) if cell.level == "mixed"])
    assert len(flags) > 70 and result.runs == {0: subject.outcomes[0]}


def test_a_case_cannot_name_a_step_of_its_own(plain):
    subject = Subject.parse(Source(TWICE, ("1 2",), flags=(("opt", "mixed: dot-cfg"),)))
    assert plain.cells(subject) == [] and "dot-cfg" in plain.why_no_cells(subject)


def test_an_old_opt_is_refused(tmp_path, monkeypatch):
    script(tmp_path / "opt", "echo 'LLVM (http://llvm.org/):'; echo '  LLVM version 14.0.6'")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(SetupError, match=r"needs LLVM 15 or later, and \S+ is LLVM 14"):
        open_target(f"opt={tmp_path}/opt")
    assert "version 14" not in open_target("opt").version


@pytest.mark.parametrize(
    ("passes", "more", "words"),
    [("gvm", "", "cannot run the passes 'gvm'"), ("gvn", 'plugin = "x.so"', "there is no plugin")],
)
def test_a_wrong_pipeline_is_refused(tmp_path, passes, more, words):
    with pytest.raises(SetupError, match=words):
        open_target(str(target_file(tmp_path, passes, more=more)))


def test_llvm_with_a_path_points_to_opt():
    with pytest.raises(SetupError, match="--target opt=build/bin/opt"):
        open_target("llvm=build/bin/opt")


def test_a_campaign_warns_of_a_pass_that_changes_nothing(tmp_path, mica_fuzz):
    path = target_file(tmp_path, "no-op-function", more="[levels]\nalone = []\n")
    done = mica_fuzz("run", "--target", path, "--count=2", "--size=10", "--jobs=1", "--json")
    assert done.returncode == 0 and "mine never changed anything" in json.loads(done.stdout)["warnings"][0]


def test_a_pass_that_does_less_than_its_old_build_is_worse(tmp_path):
    new, old = target_file(tmp_path, "no-op-function", "new"), target_file(tmp_path, "early-cse", "old")
    with Judge([new], against=str(old)) as judge:
        (failure,) = judge.check(Subject.parse(Source(TWICE, ("1 2",))))
    assert (failure.signature.kind, failure.signature.detail) == (Kind.WORSE_CODE, "EarlyCSEPass")


def test_a_pass_takes_the_blame_for_a_false_claim_that_a_later_pass_believes(tmp_path):
    """This opt makes `forceattrs` say that the routine never returns."""
    script(tmp_path / "opt", 'exec opt-22 -force-attribute=p0_store:noreturn "$@"')
    path = target_file(tmp_path, "forceattrs")
    text = "var a: int32; procedure store; begin a := 1 end; begin store; write(a) end."
    steps = ("sroa", "the pass under test", "simplifycfg", "gvn")
    subject = Subject.parse(Source(text, flags=tuple(("mine", f"mixed: {step}") for step in steps)))
    with Judge([f"{path}={tmp_path}/opt"]) as judge:
        (failure,) = judge.check(subject)
        shown = {each.suffix or each.title: each.text for each in judge.attachments(subject, failure)}
    assert (failure.signature.culprit.name, failure.witness.cell.level) == ("forceattrs", "mixed")
    assert "only after simplifycfg" in shown["The first bad pass"] and "forceattrs" in shown[".lit.ll"]


def test_a_drawn_step_takes_the_blame_only_for_an_attribute_that_the_failure_needs(tmp_path):
    """This opt makes `function-attrs` say that the routine never returns."""
    last = "for each; do case $each in -passes=*) last=$each;; esac; done"
    forces = "-force-attribute=p0_store:noreturn $(echo $last | sed s/function-attrs/forceattrs/)"
    script(
        tmp_path / "opt",
        f'{last}\ncase $last in *function-attrs*) set -- "$@" {forces};; esac\nexec opt-22 "$@"',
    )
    text = "var a: int32; procedure store; begin a := 1 end; begin store; write(a) end."
    steps = ("globalopt", "function-attrs", "sroa", "simplifycfg")
    subject = Subject.parse(Source(text, flags=tuple(("opt", f"mixed: {step}") for step in steps)))
    with Judge([f"opt={tmp_path}/opt"]) as judge:
        (failure,) = judge.check(subject)
    assert failure.signature.culprit.name == "function-attrs"


def test_only_what_a_pass_has_added_is_taken_from_a_module():
    before = "define void @f(ptr noalias %readonly) {\n  %a = load i8, ptr %readonly, !range !0\n"
    after = (
        "define void @f(ptr noalias initializes((0, 1), (4, 8)) %readonly) readonly {\n"
        "  %a = load i8, ptr %readonly, !range !0, !invariant.load !1\n"
    )
    expected = before.replace("noalias", 'noalias "none"').replace(") {", ') "none" {')
    assert without_new_promises(before, after) == expected


def test_a_crash_without_a_message_names_its_signal_and_keeps_an_old_mark():
    plea = "PLEASE submit a bug report to https://example.org/ and include the crash backtrace."
    abort = compiler_abort(Finished(-signal.SIGSEGV, "", f"{plea}\nStack dump:\n", False, False))
    (mark,) = current_marks([{"failure": [{"target": "clang", "detail": plea}]}])
    assert (abort.message, abort.detail) == ("the compiler crashes: SIGSEGV", mark["failure"][0]["detail"])


def test_the_first_bad_pass_of_a_default_pipeline_is_named(plain):
    """LLVM 22 has the bug in argpromotion that docs/found.md describes."""
    source = read_case(EXAMPLE.parents[2] / "corpus/found/llvm-argpromotion-stale-value.mica").source()
    flags = (("opt", "alone: default<O3>"),)
    subject = Subject.parse(replace(source, spelling=("linkage", "inlining"), flags=flags))
    mismatches = list(wrong_behaviour(subject, plain.run(subject, plain.cells(subject)[:1])))
    if not mismatches:
        pytest.skip("this build of LLVM does not show the bug")
    assert plain.blame(subject, mismatches[0]).name == "argpromotion"


def test_a_pass_that_breaks_the_module_is_reported_with_one_function(tmp_path):
    """This opt makes `sink` break a module that has an xor, when it is the last -passes to be given."""
    last = "for each; do case $each in -passes=*) last=$each;; esac; done"
    breaks = (
        '[ "$last" = -passes=sink ] && grep -qs xor case.ll && set -- "$@" -passes=trigger-verifier-error'
    )
    script(tmp_path / "opt", f'{last}\n{breaks}\nexec opt-22 "$@"')
    (tmp_path / "llvm-extract").symlink_to(shutil.which("llvm-extract-22"))
    subject = Subject.parse(Source(TWICE, ("1 2",)))
    with Judge([f"{target_file(tmp_path, 'sink')}={tmp_path}/opt"]) as judge:
        (failure,) = judge.check(subject)
        (test,) = (each.text for each in judge.attachments(subject, failure) if each.suffix == ".lit.ll")
    assert (failure.signature.kind, failure.signature.culprit.name) == (Kind.COMPILER_CRASH, "sink")
    assert test.startswith("; RUN: opt -passes=sink -disable-output %s") and test.count("define ") == 1


@pytest.mark.parametrize(
    ("fault", "kind"),
    [("sed -i 's/ = shl / = lshr /' after.ll", Kind.WRONG_OUTPUT), ("kill -SEGV $$", Kind.COMPILER_CRASH)],
)
def test_no_pass_is_blamed_for_a_bug_of_llc_that_only_its_result_meets(tmp_path, fault, kind):
    """This llc fails at -O0 on a shift, which the program has only after instcombine."""
    script(tmp_path / "opt", 'exec opt-22 "$@"')
    script(
        tmp_path / "llc", f'[ $1 = -O0 ] && grep -q "shl i16 .*, 11" after.ll && {fault}\nexec llc-22 "$@"'
    )
    subject = Subject.parse(Source("var a: int16; begin read(a); write(a *% 2048) end.", ("3",)))
    with Judge([f"{target_file(tmp_path, 'instcombine')}={tmp_path}/opt"]) as judge:
        (failure,) = judge.check(subject)
        shown = {each.suffix or each.title: each.text for each in judge.attachments(subject, failure)}
    assert (failure.signature.kind, failure.signature.culprit.name) == (kind, LLC)
    assert shown["The first bad pass"].startswith("None.") and ".lit.ll" not in shown


def test_each_line_of_statistics_is_a_counter(tmp_path):
    """A release build prints none, so this opt prints them as a build with assertions does."""
    rule = f"==={'-' * 73}==="
    lines = [
        " 3 gvn       - Number of loads PRE-d",
        "12 early-cse - Number of instructions simplified - or not",
    ]
    table = "\n".join([rule, f"{' ' * 26}... Statistics Collected ...", rule, "", *lines, ""])
    script(tmp_path / "opt", f'case " $* " in *" -stats "*) echo "{table}" >&2;; esac\nexec opt-22 "$@"')
    target = open_target(f"{target_file(tmp_path, 'no-op-function')}={tmp_path}/opt")
    subject = Subject.parse(Source(TWICE, ("1 2",)))
    (result,) = target.run(subject, target.cells(subject)[:1])
    assert result.counters == {
        "gvn: Number of loads PRE-d": 3,
        "early-cse: Number of instructions simplified - or not": 12,
    }


def test_the_example_plugin_has_a_bug_that_its_own_test_misses(tmp_path, mica_fuzz):
    if not shutil.which("g++") or not Path("/usr/lib/llvm-22/include/llvm/Plugins").is_dir():
        pytest.skip("apt install g++ llvm-22-dev")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    build = "g++ $(llvm-config-22 --cxxflags) -shared -fPIC Hoist.cpp -o Hoist.so"
    subprocess.run(build, shell=True, cwd=tmp_path, check=True)
    assert mica_fuzz("record", "tests/hoist.mica", "--target=hoist.toml").returncode == 0
    assert "hoist-constant: Hoisted" in (tmp_path / "tests/hoist.mica").read_text()

    options = ["--count=2000", "--seed=1", "--jobs=1", "--fail-fast", "--shrink-time=1s", "--json"]
    done = mica_fuzz("run", "--target=hoist.toml", "--corpus=tests", *options)
    summary = json.loads(done.stdout)
    finding = summary["findings"][0]
    assert (finding["pass"], Path(finding["ancestor"]).name) == ("hoist-constant", "hoist.mica")
    assert not any("never changed" in each for each in summary["warnings"])

    assert mica_fuzz("check", finding["case"], "--target=hoist.toml", "--out=report").returncode == 1
    (test,) = (tmp_path / "report").glob("*.lit.ll")
    text, tools = test.read_text(), {"PATH": f"/usr/lib/llvm-22/bin:{os.environ['PATH']}"}
    assert "nsw" in text and "@main" not in text
    command = text.partition("\n")[0].removeprefix("; RUN: ").replace("%s", str(test))
    assert subprocess.run(command, shell=True, env=tools).returncode == 0
    without_the_pass = command.replace("hoist-constant)", "no-op-function)")
    assert subprocess.run(without_the_pass, shell=True, env=tools, capture_output=True).returncode == 1
