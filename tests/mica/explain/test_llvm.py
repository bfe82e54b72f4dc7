import shutil
import subprocess

import pytest

from mica.explain.liveness import liveness
from mica.explain.llvm.reader import read_llvm
from mica.explain.numbering import local_value_numbering
from mica.syntax.errors import CompileError

DECLARATIONS = """
%pair = type { i32, [2 x i32] }
@g = global i32 0
@s = global %pair zeroinitializer
declare void @unknown(ptr)
declare i32 @constant(i32) memory(none)
declare i32 @reader(i32) memory(read)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
"""
FIRST = "%first = load i32, ptr"
AGAIN = "%again = load i32, ptr"


def routine(body):
    lines = body.replace(" / ", "\n")
    heading = "define void @f(i32 %a, i32 %b, ptr %p, ptr %q)"
    return read_llvm(f"{DECLARATIONS}{heading} {{\n%x = alloca i32\n%r = alloca %pair\n{lines}\nret void\n}}")


@pytest.mark.parametrize(
    ("body", "redundant"),
    [
        ("%first = add i32 %a, %b / %again = add i32 %b, %a", True),
        ("%first = sub i32 %a, %b / %again = sub i32 %b, %a", False),
        ("%first = add i32 %a, 1 / %again = add nsw i32 %a, 1", False),
        ("%first = icmp eq i32 %a, %b / %again = icmp eq i32 %b, %a", True),
        ("%first = icmp slt i32 %a, %b / %again = icmp slt i32 %b, %a", False),
        ("%first = icmp slt i32 %a, %b / %again = icmp ult i32 %a, %b", False),
        ("%first = trunc i32 %a to i8 / %again = trunc i32 %a to i16", False),
        ("%first = fadd double 1.0, 0.0 / %again = fadd double 1.0, -0.0", False),
        ("%first = extractvalue {i8, i8} undef, 0 / %again = extractvalue {i8, i8} undef, 1", False),
        ("%first = getelementptr i8, ptr %p, i32 %a / %again = getelementptr i32, ptr %p, i32 %a", False),
        ("%first = add i32 %a, %b / br label %next / next: / %again = add i32 %a, %b", False),
        (f"store i32 %a, ptr %x / {AGAIN} %x", True),
        (f"{FIRST} %x / store i32 %first, ptr %x", True),
        ("store i32 %a, ptr %x / %again = load i8, ptr %x", False),
        (f"{FIRST} %x / store i32 0, ptr %p / {AGAIN} %x", True),
        (f"call void @unknown(ptr %x) / {FIRST} %x / store i32 0, ptr %p / {AGAIN} %x", False),
        (f"{FIRST} @g / store i32 0, ptr %p / {AGAIN} @g", False),
        (f"{FIRST} %p / store i32 0, ptr @g / {AGAIN} %p", False),
        (f"{FIRST} %p / store i32 0, ptr %q / {AGAIN} %p", False),
        (f"{FIRST} %p / %e = getelementptr i32, ptr %p, i32 1 / store i32 0, ptr %e / {AGAIN} %p", True),
        (f"{FIRST} %p / %e = getelementptr i8, ptr %p, i32 3 / store i8 0, ptr %e / {AGAIN} %p", False),
        (f"{FIRST} %p / %e = getelementptr i8, ptr %p, i32 -1 / store i16 0, ptr %e / {AGAIN} %p", False),
        (f"{FIRST} %r / %e = getelementptr i32, ptr %r, i32 %a / store i32 0, ptr %e / {AGAIN} %r", False),
        (f"{FIRST} @s / store i32 0, ptr getelementptr (%pair, ptr @s, i32 0, i32 1) / {AGAIN} @s", True),
        (f"{FIRST} %r / call void @llvm.memset.p0.i64(ptr %r, i8 0, i64 12, i1 0) / {AGAIN} %r", False),
        (f"{FIRST} @g / call void @unknown(ptr null) / {AGAIN} @g", False),
        (f"{FIRST} %x / call void @unknown(ptr null) / {AGAIN} %x", True),
        (f"{FIRST} @g / %again = load volatile i32, ptr @g", False),
        (f"{FIRST} @g / %t = load atomic i32, ptr @s acquire, align 4 / {AGAIN} @g", False),
        (
            "%first = call i32 @constant(i32 1) / store i32 0, ptr @g / %again = call i32 @constant(i32 1)",
            True,
        ),
        ("%first = call i32 @reader(i32 1) / %again = call i32 @reader(i32 1)", True),
        ("%first = call i32 @reader(i32 1) / store i32 0, ptr @g / %again = call i32 @reader(i32 1)", False),
    ],
)
def test_whether_the_last_instruction_is_redundant(body, redundant):
    [(_, rows)] = local_value_numbering(routine(body)).tables
    assert rows[-2].redundant == redundant


def test_only_a_whole_store_kills():
    body = "store i32 0, ptr %x / store i32 0, ptr %r / store %pair zeroinitializer, ptr @s"
    [(_, [entry])] = liveness(routine(body)).tables
    assert entry.VarKill == ["s", "x"]


def test_a_phi_input_is_live_only_along_its_edge():
    body = """br i1 true, label %left, label %right
        left: / br label %join / right: / br label %join
        join: / %m = phi i32 [%a, %left], [%b, %right]"""
    [(_, rows)] = liveness(routine(body), values=True).tables
    assert [(row.block, row.LiveIn, row.LiveOut) for row in rows] == [
        ("entry", ["%a", "%b"], ["%a", "%b"]),
        ("left", ["%a"], ["%a"]),
        ("right", ["%b"], ["%b"]),
        ("join", [], []),
    ]
    assert rows[0].successors == ["left", "right"]


def test_an_unreachable_address_may_come_from_itself():
    body = "ret void / lost: / %e = getelementptr i8, ptr %e, i32 1 / %v = load i8, ptr %e"
    [(_, rows)] = liveness(routine(body)).tables
    assert [row.UEVar for row in rows] == [[], []]


DEBUG_VERSION = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}'


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ('; note\ndefine void @"é"() { frob }', (2, 22), "expected instruction opcode"),
        ("define void @f() {\n", (2, 1), "end of file"),
        ("\n  \0", (2, 3), "NUL"),
        (f"define i8 @f() {{\n  %x = add i8 %x, 1\n  ret i8 %x\n}}\n{DEBUG_VERSION}", (2, 3), "not valid"),
    ],
)
def test_bad_ir_has_its_place(text, place, message):
    with pytest.raises(CompileError, match=message) as caught:
        read_llvm(text)
    assert (caught.value.line, caught.value.column) == place


C_SOURCE = """
#include <stdarg.h>
struct point { int x, y; long rest[3]; };
struct hidden;
extern struct hidden elsewhere;
void use(void *);
int sum(int count, ...) {
  va_list list;
  int total = 0;
  va_start(list, count);
  while (count--) total += va_arg(list, int);
  va_end(list);
  return total;
}
int pick(int a, int b, struct point given) {
  struct point copy = given;
  int année = (a + b) * (b + a);
  switch (a) { case 1: case 2: copy.x = b; break; default: use(&elsewhere); }
  while (a < 10) a = a + 1;
  return année + copy.y;
}
"""


@pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
@pytest.mark.parametrize("flag", ["-g", "-fno-discard-value-names", "-fdiscard-value-names"])
def test_what_clang_writes(flag):
    command = ["clang", "-O0", "-S", "-emit-llvm", flag, "-xc", "-", "-o", "-"]
    text = subprocess.run(command, input=C_SOURCE, capture_output=True, check=True, encoding="utf-8").stdout
    routines = read_llvm(text)
    *_, body, end = dict(liveness(routines).tables)["pick"]
    assert len(body.UEVar) == 1 and body.UEVar == body.VarKill
    assert set(body.LiveOut) == {*body.UEVar, *end.LiveIn} and len(end.LiveIn) == 2
    if flag != "-fdiscard-value-names":
        assert body.LiveOut == ["a", "année", "copy"]
    sums = [row for row in dict(local_value_numbering(routines).tables)["pick"] if " add " in row.instruction]
    assert [row.redundant for row in sums] == [False, True, False, False]
    assert sums[1].line == (17 if flag == "-g" else None)
