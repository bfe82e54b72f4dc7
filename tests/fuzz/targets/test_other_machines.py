"""Programs for another machine: linking, running under qemu, and who is blamed for a failure."""

import json
import os
import shutil
import subprocess

import pytest

from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.subject import Source, Subject
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.external.toolchain import Toolchain

QEMU = shutil.which("qemu-aarch64")
pytestmark = pytest.mark.skipif(
    not (QEMU and shutil.which("clang") and shutil.which("ld.lld")), reason="apt install clang lld qemu-user"
)
ARM64 = "--target=aarch64-linux-gnu -mcpu=neoverse-n1"
SVE = "--target=aarch64-linux-gnu -mcpu=neoverse-v1"
PROGRAM = "begin writeln(5); writeln(4321) end."
CLANG_CROSS = built_in_descriptions()["clang-cross"]
(MACHINES,) = (pool.machines for pool in read_description(CLANG_CROSS).pools if pool.machines)

SUPPORT = r"""
typedef long long i64;
typedef unsigned long long u64;
void abort(void); int putchar(int); double sqrt(double), rint(double), trunc(double); i64 llrint(double);
int __popcountdi2(u64), __clzdi2(u64), __ctzdi2(u64), __clzsi2(unsigned); u64 __bswapdi2(u64);
i64 __mulodi4(i64, i64, int *); __SIZE_TYPE__ wcslen(const __WCHAR_TYPE__ *);
#define SAME(x, y) if ((x) != (y)) abort()
/* The compiler folds the operation on constants, and calls a routine for the one on variables. */
#define BINARY(type, a, operator, b) { volatile type x = a, y = b; SAME(x operator y, (type)a operator b); }
#define CONVERT(from, to, a) { volatile from x = a; SAME((to)x, (to)(from)a); }
#define DIVIDE(type, a, b) BINARY(type, a, /, b) BINARY(type, a, %, b)
struct { char bytes[300]; } one = {{1, 2}}, other;
_Atomic i64 shared;
int main(void) {
  DIVIDE(i64, -7000000000001, 3) DIVIDE(i64, (-0x7FFFFFFFFFFFFFFF - 1), -5000000000) DIVIDE(u64, -1, -2ULL)
  DIVIDE(u64, -1, 1) BINARY(i64, -12345678901, >>, 33) BINARY(u64, -9, >>, 33) BINARY(u64, 9, <<, 40)
  CONVERT(i64, double, -9007199254740995) CONVERT(u64, double, -1025)
#ifndef __powerpc64__ /* It has an instruction for this, which qemu 7.2 rounds wrongly. */
  CONVERT(i64, float, -0x1000001000000001)
#endif
  CONVERT(double, i64, -0x1p63) CONVERT(double, i64, -5000000000.9) CONVERT(double, u64, 0x1.fffffffffffffp63)
  CONVERT(float, i64, -0x1p40) CONVERT(float, u64, 0x1p63)
  SAME(sqrt(2), 1.4142135623730951); SAME(sqrt(5), 2.23606797749979); SAME(sqrt(0x1p-1074), 0x1p-537);
  SAME(rint(2.5), 2); SAME(llrint(-3.5), -4); SAME(trunc(-3.9), -3); SAME(1 / trunc(-0.5), -1 / 0.0);
  SAME(__popcountdi2(-2), 63); SAME(__clzdi2(5), 61); SAME(__clzsi2(5), 29); SAME(__ctzdi2(1ULL << 40), 40);
  SAME(__bswapdi2(0x0102030405060708), 0x0807060504030201);
  int over;
  __mulodi4(1LL << 32, -(1LL << 31), &over); SAME(over, 0);
  __mulodi4(1LL << 32, 1LL << 31, &over); SAME(over, 1);
  static const __WCHAR_TYPE__ wide[] = {7, 256, 0}, *volatile text = wide;
  SAME(wcslen(text), 2);
  other = one; SAME(other.bytes[1], 2);
  shared = -5000000000; SAME(shared, -5000000000);
  putchar('k');
}
"""


def script(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)
    return path


def subject(flag=ARM64):
    return Subject.parse(Source(PROGRAM, ("",), flags=(("clang-cross", flag),)))


@pytest.fixture
def miscompiling(tmp_path):
    """A target file whose clang changes one constant, but only for AArch64. It has no passes to search."""
    lines = [
        'case "$*" in *aarch64*case.c*) sed s/4321/4320/ case.c > bad.c ;; *) exec clang "$@" ;; esac',
        'exec clang $(echo "$*" | sed s/case.c/bad.c/)',
    ]
    script(tmp_path / "badcc", "\n".join(lines))
    (path := tmp_path / "bad.toml").write_text(
        'format = 1\nname = "clang-cross"\nbase = "clang-cross=./badcc"\n[diagnosis]\n'
        '[levels]\nO2 = { arguments = ["-O2"], run = false, machine = {} }\n'
    )
    return path


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """A folder that is all of PATH. It has clang and lld, and no emulator."""
    folder = tmp_path / "tools"
    folder.mkdir()
    for name in ("sh", "sed", "grep", "clang", "ld.lld"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def emulator(path, version, fault=""):
    """Writes a qemu of this version. It does `fault` for PROGRAM, and is sound for the known program."""
    lines = [
        f'[ "$1" = --version ] && echo "qemu-aarch64 version {version}" && exit',
        f"grep -q 432 case.c && {{ {fault or ':'}; }}",
        f"exec {QEMU} $(echo \"$*\" | sed 's/-one-insn-per-tb//; s/-singlestep//')",
    ]
    script(path, "\n".join(lines))


def result(flag=ARM64):
    target, program = ExternalTarget(read_description(CLANG_CROSS)), subject(flag)
    return target.run(program, target.cells(program)[:1])[0]


@pytest.mark.parametrize("flag", MACHINES)
def test_each_machine_has_sound_support_routines(flag):
    toolchain = Toolchain(read_description(CLANG_CROSS)).with_flags([flag])
    attempt = toolchain.attempt(SUPPORT, "O2", ("-Oz", "-fno-builtin"))
    is_old = attempt.unrun and any(words in attempt.unrun.reason for words in ("too old", "lacks"))
    if is_old or not toolchain.attempt("int n;", "O2").build.succeeded:
        pytest.skip("clang, qemu or the processor is too old for this machine")
    if attempt.unrun and "s390x" in flag and "linked" in attempt.unrun.reason:
        pytest.skip("this lld is too old for s390x")
    assert attempt.run, attempt
    assert (attempt.run.output, attempt.run.status) == ("k", 0)


def test_a_missing_routine_is_no_finding():
    toolchain = Toolchain(read_description(CLANG_CROSS)).with_flags([ARM64])
    attempt = toolchain.attempt("int __absent(void); int main(void) { return __absent(); }", "O2")
    assert attempt.build.succeeded and attempt.run is None
    assert "undefined symbol: __absent" in attempt.unrun.reason


def test_wrong_code_is_shrunk_reported_and_marked(tmp_path, mica_fuzz, miscompiling):
    case = tmp_path / "case.mica"
    record = f'// format = 3\n// [flags]\n// clang-cross = ["{ARM64}", "-Os"]\n'
    run = '// [[run]]\n// input = ""\n// output = ["5\\n", "4321\\n"]\n// end = "normal end"\n'
    case.write_text(f"{PROGRAM}\n// ---- mica-fuzz record ----\n{record}{run}")
    small, target = tmp_path / "small.mica", ("--target", miscompiling)
    assert mica_fuzz("reduce", case, *target, "--output", small).returncode == 0
    assert ARM64 in small.read_text() and "-Os" not in small.read_text()
    assert small.read_text().count("write") == 1

    assert mica_fuzz("check", small, *target, "--out", "reports", "--jobs", 1).returncode == 1
    reports = tmp_path / "reports"
    report = (reports / "small.md").read_text()
    assert "It fails under qemu-" in report and "and also under qemu-" in report
    assert "abort()" in (reports / "small.c").read_text()
    assert "-cpu max ./case" in (reports / "small.sh").read_text()
    for environment, status in ({}, 0), ({"COMPILER": "clang"}, 1):
        done = subprocess.run(["sh", "small.sh"], cwd=reports, env=os.environ | environment)
        assert done.returncode == status

    assert mica_fuzz("known", small, *target, "--reason", "a test").returncode == 0
    checked = mica_fuzz("check", small, *target, "--jobs", 1)
    assert checked.returncode == 0 and "1 known" in checked.stdout


def test_the_newest_emulator_runs_it_and_another_confirms_it(tools, miscompiling):
    emulator(tools / "qemu-aarch64", "7.2.0")
    emulator(tools / "qemu-execve-aarch64", "10.2.2")
    target, program = ExternalTarget(read_description(miscompiling)), subject()
    attempt = target.toolchain_for(program).attempt(target.source(program), "O2", expected=[program])
    assert attempt.confirmation == (
        "It fails under qemu-execve-aarch64 10.2.2 -cpu max, and also under qemu-aarch64 7.2.0 -cpu max."
    )


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("echo 'qemu-aarch64: translate.c:211: Assertion failed.' >&2; exit 1", "itself crashes"),
        ("kill -SEGV $$", "itself crashes"),
        ("echo 'qemu: uncaught target signal 4' >&2; kill -ILL $$", "for illegal"),
        ('case "$*" in *one-insn*) ;; *) echo 7; exit ;; esac', "qemu may be at fault"),
        ('case "$*" in *max*) echo 7; exit ;; esac', "qemu may be at fault"),
        ('case "$*" in *max*) echo 7; exit ;; esac; kill -ABRT $$', "nothing could confirm"),
    ],
)
def test_a_lone_emulators_fault_is_not_the_compilers(tools, fault, reason):
    emulator(tools / "qemu-aarch64", "9.0.0", fault)
    assert (found := result()).was_only_compiled and reason in found.unrun.reason


def test_an_illegal_instruction_counts_if_two_emulators_say_so(tools):
    for name, version in ("qemu-aarch64", "9.0.0"), ("qemu-aarch64-static", "8.0.0"):
        emulator(tools / name, version, "echo 'qemu: uncaught target signal 4' >&2; kill -ILL $$")
    assert result().runs[0].kind is Kind.RUN_CRASH


def test_an_illegal_instruction_counts_on_this_processor():
    program = Subject.parse(Source("begin writeln(1) end.", ("",)))
    illegal = "int main(void) { __builtin_trap(); }"
    attempt = Toolchain(read_description(CLANG_CROSS)).attempt(illegal, "O2", expected=[program])
    assert not attempt.unrun and attempt.run.status < 0


def test_a_second_emulator_overrules_a_wrong_instruction(tools):
    emulator(tools / "qemu-aarch64", "9.0.0", "echo 7; exit")
    emulator(tools / "qemu-aarch64-static", "8.0.0")
    assert (found := result()).was_only_compiled and "not under qemu-aarch64-static 8" in found.unrun.reason


def test_a_program_that_crashes_the_emulator_does_not_keep_its_neighbours_from_running(tools):
    emulator(tools / "qemu-aarch64", "9.0.0", "kill -SEGV $$")
    sound = Subject.parse(Source("begin write(1) end.", flags=subject().source.flags))
    crashing, other = ExternalTarget(read_description(CLANG_CROSS)).run_batch([subject(), sound])
    assert all(each.unrun for each in crashing) and all(each.runs for each in other)


def test_the_programs_own_crash_counts(tools):
    emulator(tools / "qemu-aarch64", "9.0.0", "echo 'qemu: uncaught target signal 11' >&2; kill -SEGV $$")
    assert result().runs[0].kind is Kind.RUN_CRASH


def test_an_emulator_that_is_too_old_or_always_wrong_is_not_used(tools):
    script(tools / "qemu-aarch64", "echo qemu-aarch64 version 5.2.0")
    assert "5.2.0 is too old" in result(SVE).unrun.reason
    assert "a known program goes wrong" in result().unrun.reason


def test_without_a_linker_it_only_compiles(tools):
    emulator(tools / "qemu-aarch64", "9.0.0")
    (tools / "ld.lld").unlink()
    assert "install lld" in result().unrun.reason


def test_a_campaign_says_once_what_it_only_compiled(tools, tmp_path, mica_fuzz):
    path = tmp_path / "one.toml"
    opening = CLANG_CROSS.read_text().partition("[levels]")[0]
    machine = f'[[pool]]\nchance = 1\nmachines."{ARM64}" = {{ qemu = "aarch64" }}\n'
    path.write_text(f"batch = 1\n{opening}[levels]\nO0 = {{ run = false }}\n{machine}")
    done = mica_fuzz("run", "--target", path, "--count", 2, "--size", 5, "--seed", 1, "--jobs", 1, "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout)["warnings"] == [
        f"one only compiled some programs for {ARM64}, since no emulator for them is on PATH;"
        " install qemu-user"
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("[levels]\nO2 = { machine = {} }", "needs 'run = false'"),
        ('[[pool]]\nmachines.-m32 = "i386"', "must be a table"),
        ('[[pool]]\nmachines.-m32 = { cpu = ["max"] }', "did you mean 'cpus'"),
        ('link = [["cc", "-fuse-ld={lld}"]]', "cannot be part of"),
    ],
)
def test_a_mistake_in_a_machine_is_named(tmp_path, lines, message):
    (path := tmp_path / "mine.toml").write_text(f'format = 1\nbase = "clang-cross"\n{lines}')
    with pytest.raises(SetupError, match=message):
        read_description(path)
