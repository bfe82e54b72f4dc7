"""A bug that is marked as known stays known in new programs, and hides no other."""

import json

import pytest

from fuzz.failure import Kind
from fuzz.judge.judge import Judge
from fuzz.migrations import current_marks
from fuzz.subject import Source, Subject
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.process import Finished
from fuzz.targets.llvm.output import crash_reason

# Its bugs: `^` is taken for `|`, and `&` too; a program with `%` is refused.
WRAPPER = """\
if [ "$3" != careful ] && grep -q ' % ' "$1"; then echo 'case.c:3:1: error: no remainders' >&2; exit 1; fi
[ "$3" = careful ] || sed -i 's/ & / | /g' "$1"
sed -i 's/ ^ / | /g' "$1"
exec COMPILER "$1" -o "$2" -lm
"""
BUGS = """
[[bug]]
name = "xor"
replace = [[' \\^ ', '^']]

[[bug]]
name = "remainders"
message = "no remainders"
arguments = ["careful"]
"""


@pytest.fixture
def target(tmp_path, c_compiler):
    (tmp_path / "wrapper.sh").write_text(WRAPPER.replace("COMPILER", c_compiler))
    path = tmp_path / "buggy.toml"
    path.write_text(
        'format = 1\nlanguage = "c"\n'
        'compile = ["sh", "{here}/wrapper.sh", "{source}", "{program}", "{level}"]\n' + BUGS
    )
    return path


def program(statements):
    return f"program p; var a, b: int32;\nbegin read(a, b); {statements} end.\n"


@pytest.mark.parametrize(
    ("statements", "kind", "culprit"),
    [
        ("write(a xor b)", Kind.WRONG_OUTPUT, "xor"),
        ("write(a mod b)", Kind.WRONG_DIAGNOSTIC, "remainders"),
        ("write(a mod b, a xor b)", Kind.WRONG_DIAGNOSTIC, "remainders"),
        # The flag cures this too, but is tried only on the message that it is meant for.
        ("write(a and b)", Kind.WRONG_OUTPUT, "buggy"),
        ("write(a xor b, a and b)", Kind.WRONG_OUTPUT, "buggy"),
    ],
)
def test_a_failure_is_named_after_a_bug_only_if_its_workaround_cures_it(target, statements, kind, culprit):
    with Judge([str(target)]) as judge:
        (failure,) = judge.check(Subject.parse(Source(program(statements), ("6 3",))))
        assert (failure.signature.kind, failure.signature.culprit.name) == (kind, culprit)
        assert (judge.targets["buggy"].identify(failure.signature) is None) == (culprit == "buggy")


def test_a_listed_bug_at_one_level_does_not_excuse_another_bug_at_the_next(target):
    target.write_text(target.read_text() + '[levels]\nO0 = ["careful"]\nO3 = ["bold"]\n')
    with Judge([str(target)]) as judge:
        failures = judge.check(Subject.parse(Source(program("write(a xor b, a and b)"), ("6 3",))))
    blamed = {each.signature.culprit.name: [cell.level for cell in each.cells] for each in failures}
    assert blamed == {"xor": ["O0"], "buggy": ["O3"]}


def test_a_message_alone_can_tell_a_bug(target):
    target.write_text(target.read_text().replace('arguments = ["careful"]', ""))
    with Judge([str(target)]) as judge:
        (failure,) = judge.check(Subject.parse(Source(program("write(a mod b)"), ("6 3",))))
    assert failure.signature.culprit.name == "remainders"


def test_a_program_with_two_old_bugs_is_not_new(target):
    target.write_text(target.read_text() + "[[bug]]\nname = 'and'\nreplace = [[' & ', '&']]\n")
    subject = Subject.parse(Source(program("write(a xor b, a and b)"), ("6 3",)))
    with Judge([str(target)]) as judge:
        (failure,) = judge.check(subject)
        attachments = {each.title: each.text for each in judge.attachments(subject, failure)}
    assert failure.signature.culprit.name == "xor"
    assert "(a&b)" in attachments["A change that cures it"]


def test_one_mark_covers_every_program_with_that_bug_and_no_other(target, mica_fuzz, tmp_path):
    def add(name, statements):
        (tmp_path / "corpus" / name).write_text(program(statements))
        assert mica_fuzz("record", f"corpus/{name}", "--input", "6 3").returncode == 0

    options = ("--target", target)
    (tmp_path / "corpus").mkdir()
    add("a.mica", "if a xor b = 5 then write(a div (b - 3))")
    add("b.mica", "write(a xor b)")
    add("c.mica", "write(a and b)")
    assert mica_fuzz("known", "corpus/b.mica", "--reason", "filed", *options).returncode == 0
    campaign = ("--corpus", "corpus", "--count", 1, "--size", 1, "--seed", 1, "--jobs", 1, "--json")
    findings = json.loads(mica_fuzz("run", *options, *campaign, "--out", "out").stdout)["findings"]
    found = [each for each in findings if each["program"] is None]
    assert {each["case"].rpartition("/")[2]: each["known"] for each in found} == {
        "b.mica": True,
        "c.mica": False,
    }


def test_generated_programs_with_a_listed_and_marked_bug_are_counted_and_not_shrunk(
    target, mica_fuzz, tmp_path
):
    # It crashes on every generated program, alone or in a batch, and on the marked case.
    (tmp_path / "wrapper.sh").write_text(
        "if grep -q -e 'from seed' -e p0_ -e ' ^ ' \"$1\"; then\n"
        "  echo 'case.c:1:1: internal compiler error: in f, at a.cc:7' >&2; exit 4\n"
        "fi\n" + (tmp_path / "wrapper.sh").read_text()
    )
    target.write_text(target.read_text() + "[[bug]]\nname = 'crash'\nmessage = 'at a.cc:7'\n")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "a.mica").write_text(program("write(a xor b)"))
    assert mica_fuzz("known", "corpus", "--reason", "filed", "--target", target).returncode == 0
    options = ("--corpus", "corpus", "--count", 5, "--size", 5, "--seed", 1, "--jobs", 1, "--json")
    done = mica_fuzz("run", "--target", target, *options)
    (finding,) = json.loads(done.stdout)["findings"]
    assert done.returncode == 2 and "kept every generated program from running" in done.stdout
    assert (finding["known"], finding["unshrunk"], finding["variants"]) == (True, 0, []) and finding[
        "count"
    ] >= 6


@pytest.mark.parametrize(
    ("status", "errors", "detail"),
    [
        (1, "case.pas(9,7) Fatal: Internal error 200706092", "Fatal: Internal error 200706092"),
        (
            1,
            "case.c:4:1: internal compiler error: in f, at a.cc:7",
            "internal compiler error: in f, at a.cc:7",
        ),
        (1, "case.c:4: confused by earlier errors, bailing out", "confused by earlier errors"),
        (
            1,
            "case.c:4:1: error: type mismatch in 'x'\ncase.c:4: confused by earlier errors, bailing out",
            "error: type mismatch in _; confused by earlier errors",
        ),
        (
            4,
            "case.c: In function 'f':\ncase.c:4:1: error: invalid PHI argument\nduring GIMPLE pass: pre\n"
            "case.c:4:1: internal compiler error: verify_gimple failed",
            "internal compiler error: verify_gimple failed; error: invalid PHI argument",
        ),
        (
            4,
            "case.c:4:1: error: unrecognizable insn:\n(insn 7 6 8 (set (reg:SI 82)\n(rotate:SI (reg:SI 84)\n"
            "case.c:4:1: internal compiler error: in extract_insn, at recog.cc:27",
            "internal compiler error: in extract_insn, at recog.cc:27; error: unrecognizable insn: rotate",
        ),
        (
            1,
            "# After Machine Sinking\n*** Bad machine code: Using an undefined physical register ***\n"
            "fatal error: error in backend: Found 1 machine code errors.",
            "fatal error: error in backend: Found _ machine code errors.;"
            " Bad machine code: Using an undefined physical register",
        ),
        (
            1,
            "PHI node entries do not match predecessors!\n  %x = phi i32\n"
            "fatal error: error in backend: Broken function",
            "fatal error: error in backend: Broken function; PHI node entries do not match predecessors!",
        ),
        (-11, "", "SIGSEGV"),
    ],
)
def test_a_crash_is_told_by_the_specific_line_of_its_message(status, errors, detail):
    abort = compiler_abort(Finished(status, "", errors, False, False))
    assert (abort.kind, abort.detail) == (Kind.COMPILER_CRASH, detail)


@pytest.mark.parametrize(
    ("status", "errors"),
    [
        (1, "case.c:4:1: internal compiler error: Segmentation fault"),
        (1, "clang: error: clang frontend command failed due to signal"),
        (1, "Error: /usr/bin/ppcx64 can't be executed, error code: -11"),
        (1, "Caught signal 11: SIGSEGV"),
        (1, "gcc: fatal error: Killed signal terminated program cc1"),
        (139, ""),
    ],
)
def test_a_compiler_that_dies_has_crashed(status, errors):
    assert compiler_abort(Finished(status, "", errors, False, False)).kind is Kind.COMPILER_CRASH


def test_an_ordinary_error_is_a_refusal():
    abort = compiler_abort(Finished(1, "", "case.c:4:1: error: expected ';'", False, False))
    assert abort.kind is Kind.WRONG_DIAGNOSTIC


def test_a_linker_error_is_told_without_the_function_that_it_is_in():
    line = "case.pas:(.text.n_p$program_$$_f2$double+0x67): undefined reference to `.Lj11'"
    assert compiler_abort(Finished(1, "", line, False, False)).detail == "undefined reference to _"


def test_each_flag_that_cures_a_failure_is_listed_once(target):
    listing = "  -fcareful [enabled]\\n  -fother [enabled]\\n" * 2
    target.write_text(f'{target.read_text()}[diagnosis]\noptimizations = ["printf", "{listing}"]\n')
    wrapper = target.with_name("wrapper.sh")
    wrapper.write_text(wrapper.read_text().replace('"$3" = careful', '"$3" = -fno-careful'))
    subject = Subject.parse(Source(program("write(a and b)"), ("5 3",)))
    with Judge([target]) as judge:
        (failure,) = judge.check(subject)
        attachments = {each.title: each.text for each in judge.attachments(subject, failure)}
    assert attachments["Flags that each cure it"] == "-fno-careful\n"


@pytest.mark.parametrize(
    "message",
    [
        "Found {0} machine code errors.",
        "<MCInst 0 <MCOperand Reg:{0}>>",
        "Cannot select: t{0}: i8 = ctlz t{0}",
    ],
)
def test_numbers_that_vary_with_the_program_split_no_bug_and_spoil_no_stored_mark(message):
    old, new = (f"fatal error: error in backend: {message.format(each)}" for each in (12, 3))
    (mark,) = current_marks([{"failure": [{"target": "clang", "detail": old}]}])
    assert mark["failure"][0]["detail"] == compiler_abort(Finished(1, "", new, False, False)).detail


def test_the_target_llvm_agrees_with_a_stored_mark_on_a_node_s_number():
    (mark,) = current_marks(
        [{"failure": [{"target": "llvm", "detail": "LLVM ERROR: Cannot select: t12: i8"}]}]
    )
    assert mark["failure"][0]["detail"] == crash_reason("LLVM ERROR: Cannot select: t3: i8")
