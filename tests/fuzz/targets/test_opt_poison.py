"""The rewriting that makes poison show in a run. Each expected value is what LangRef says."""

import shutil
import subprocess

import pytest

from fuzz.targets.opt.poison import exposed

pytestmark = pytest.mark.skipif(not shutil.which("lli-22"), reason="lli-22 is missing: apt install llvm-22")

OVERFLOW = "%p = add nsw i8 %a, 1; "
PAIR = "%v = insertelement <2 x i8> <i8 127, i8 poison>, i8 %a, i64 1; "
SUMS = PAIR + "%s = add nsw <2 x i8> %v, <i8 0, i8 1>; "
LAST = "; %r = extractelement <2 x i8> %t, i64 1"
RULES = [
    # The instructions, a value of %a for which %r is defined, and one for which it is poison.
    ("%r = add nsw i8 %a, 1", 126, 127),
    ("%r = add nuw i8 %a, 1", 127, -1),
    ("%r = sub nuw nsw i8 %a, 1", 1, 0),
    ("%r = mul nsw i8 %a, -1", -127, -128),
    ("%r = shl nsw i8 %a, 1", -64, 64),
    ("%r = shl nuw i8 %a, 1", 64, -64),
    ("%r = lshr i8 1, %a", 7, 8),
    ("%r = ashr exact i8 %a, 1", -2, -1),
    ("%r = sdiv exact i8 %a, 3", -6, -7),
    ("%r = or disjoint i8 %a, 1", 2, 3),
    ("%w = zext nneg i8 %a to i9; %r = trunc i9 %w to i8", 127, -1),
    ("%n = trunc nsw i8 %a to i4; %r = zext i4 %n to i8", -8, 8),
    ("%n = trunc nuw i8 %a to i4; %r = zext i4 %n to i8", 15, 16),
    ("%c = icmp samesign ult i8 %a, 5; %r = zext i1 %c to i8", 0, -1),
    ("%r = call i8 @llvm.abs.i8(i8 %a, i1 true)", -127, -128),
    ("%r = call i8 @llvm.cttz.i8(i8 %a, i1 true)", 1, 0),
    ("%r = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %a)", -1, 0),
    ("%x = sitofp i8 %a to double; %y = fdiv ninf double 1.0, %x; %r = fptosi double %y to i8", 1, 0),
    (OVERFLOW + "%r = and i8 %p, 0", 0, 127),
    (OVERFLOW + "%c = icmp eq i8 %a, 127; %r = select i1 %c, i8 %p, i8 0", 0, 127),
    ("%p = shl i8 1, %a; %c = icmp eq i8 %a, 8; %r = select i1 %c, i8 0, i8 %p", 8, 9),
    (OVERFLOW + "br label %next; next:; %r = phi i8 [ %p, %entry ]", 0, 127),
    ("%p = shl i8 1, %a; %f = freeze i8 %p; %z = and i8 %f, 0; %r = sub nuw i8 %z, %z", 8, None),
    (PAIR + "%t = add nsw <2 x i8> %v, splat (i8 1)" + LAST, 126, 127),
    (PAIR + "%t = lshr <2 x i8> splat (i8 1), %v" + LAST, 7, 8),
    (PAIR + "%t = call <2 x i8> @llvm.ctlz.v2i8(<2 x i8> %v, i1 true)" + LAST, 1, 0),
    (PAIR + "%r = extractelement <2 x i8> %v, i8 %a", 1, 2),
    ("%r = extractelement <2 x i8> <i8 1, i8 poison>, i8 %a", 0, 1),
    (SUMS + "%r = call i8 @llvm.vector.reduce.xor.v2i8(<2 x i8> %s)", 126, 127),
    (SUMS + "%t = shufflevector <2 x i8> %s, <2 x i8> poison, <2 x i32> <i32 poison, i32 1>" + LAST, 0, 127),
    (SUMS + "%t = shufflevector <2 x i8> %s, <2 x i8> poison, <2 x i32> <i32 1, i32 0>" + LAST, 127, None),
    (SUMS + "%t = select <2 x i1> <i1 true, i1 false>, <2 x i8> %s, <2 x i8> %v" + LAST, 127, None),
    (SUMS + "%t = select <2 x i1> <i1 false, i1 true>, <2 x i8> %s, <2 x i8> %v" + LAST, 0, 127),
    (SUMS + "br label %next; next:; %t = phi <2 x i8> [ %s, %entry ]" + LAST, 0, 127),
    (
        "%m = alloca i32; store <3 x i8> <i8 1, i8 poison, i8 1>, ptr %m, align 1; %r = load i8, ptr %m",
        0,
        None,
    ),
]


def run(module):
    return subprocess.run(
        ["lli-22", "-O0", "-disable-symbolication"], input=module, capture_output=True, text=True
    )


def module_of(calls):
    """Each function returns `%r & 0`, which is 0 on any processor, and poison if `%r` is."""
    functions, main = [], []
    for number, (body, value) in enumerate(calls):
        lines = "".join(f"  {line}\n" for line in (*body.split("; "), "%zero = and i8 %r, 0", "ret i8 %zero"))
        functions.append(f"define i8 @f{number}(i8 %a) {{\nentry:\n{lines}}}\n")
        main.append(
            f"  %v{number} = call i8 @f{number}(i8 {value})\n  %w{number} = sext i8 %v{number} to i32"
        )
        main.append(f"  call i32 (ptr, ...) @printf(ptr @format, i32 %w{number})")
    heading = '@format = constant [4 x i8] c"%d \\00"\ndeclare i32 @printf(ptr, ...)\n'
    return heading + "".join(functions) + "define i32 @main() {\n" + "\n".join(main) + "\n  ret i32 0\n}\n"


def test_a_result_changes_just_where_it_is_poison():
    wanted = {(body, defined): "0" for body, defined, _ in RULES}
    wanted |= {(body, poison): "-1" for body, _, poison in RULES if poison is not None}
    done = run(exposed(module_of(wanted)))
    assert done.stderr == "" and dict(zip(wanted, done.stdout.split(), strict=True)) == wanted


def test_only_the_lanes_that_are_poison_change_in_memory():
    stored = SUMS + "%m = alloca i16; store <2 x i8> %s, ptr %m; %both = load i16, ptr %m; "
    equals = stored + "%other = icmp ne i16 %both, {}; %bit = zext i1 %other to i8; %r = sub nuw i8 0, %bit"
    wanted = [(equals.format(0x027F), 1), (equals.format(0x7F7F), 127)]
    assert run(exposed(module_of(wanted))).stdout == "0 0 "


@pytest.mark.parametrize(
    "use",
    [
        "%c = icmp eq i8 %p, 0; br i1 %c, label %next, label %next; next:",
        "%q = udiv i8 1, %p",
        "%v = insertelement <2 x i8> splat (i8 1), i8 %p, i64 1; %q = udiv <2 x i8> splat (i8 1), %v",
        "%c = icmp ne i8 %a, 127; call void @llvm.assume(i1 %c)",
    ],
)
def test_undefined_behaviour_aborts(use):
    body = f"{OVERFLOW}{use}; %r = add i8 %a, 0"
    assert run(exposed(module_of([(body, 1)]))).stdout == "0 "
    assert "poison was used" in run(exposed(module_of([(body, 127)]))).stderr
