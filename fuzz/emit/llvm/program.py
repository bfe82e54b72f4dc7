"""Prints whole modules: the programs, the few support functions that they share, and `main`."""

import platform
import re
import sys
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from fuzz.emit.choices import SpellingEmitter
from fuzz.emit.emitter import Ability
from fuzz.emit.flat import FlatProgram
from fuzz.emit.llvm.plan import Plan
from fuzz.emit.llvm.spelling import NEWER, OLDEST_VERSION, PERCENTS
from fuzz.emit.llvm.unit import unit
from fuzz.emit.page import paragraphs
from fuzz.emit.transcript import NAN_BITS
from fuzz.files.toml_file import Mistake, Strings
from mica.tree.nodes import Intrinsic
from mica.tree.types import Vector

_BIG_ENDIAN = re.compile(
    r"(s390x|systemz|(powerpc|ppc|sparc)(32|64|v9)?|mips\w*(?<!el)|\w+_be|\w+eb(v\w+)?)\b"
)

_RUNS = """\
@Stop = internal global [128 x i64] zeroinitializer, align 16

define internal void @Runs(ptr %make_run, i32 %count) noinline optnone {
entry:
  br label %test
test:
  %number = phi i32 [ 0, %entry ], [ %following, %next ]
  %more = icmp slt i32 %number, %count
  br i1 %more, label %start, label %done
start:
  %jumped = call i32 @_setjmp(ptr @Stop) returns_twice
  %trapped = icmp ne i32 %jumped, 0
  br i1 %trapped, label %next, label %run
run:
  call void %make_run(i32 %number)
  br label %next
next:
  %flushed = call i32 @fflush(ptr null)
  %following = add i32 %number, 1
  br label %test
done:
  ret void
}

declare i32 @_setjmp(ptr) returns_twice
declare i32 @fflush(ptr)
declare i32 @printf(ptr, ...)"""

_WHERE_USED = {
    "call void @Trap(": """\
define internal void @Trap(ptr %mark) cold noinline noreturn optnone {
entry:
  %printed = call i32 @puts(ptr %mark)
  call void @_longjmp(ptr @Stop, i32 1)
  unreachable
}

declare i32 @puts(ptr)
declare void @_longjmp(ptr, i32) noreturn""",
    # LangRef leaves the sign and the payload of a NaN open, so all NaNs print alike.
    "call i64 @Bits(": f"""\
define internal i64 @Bits(double %x) noinline optnone {{
entry:
  %bits = bitcast double %x to i64
  %is_nan = fcmp uno double %x, 0.0
  %shown = select i1 %is_nan, i64 {int(NAN_BITS, 16)}, i64 %bits
  ret i64 %shown
}}""",
    "ptr @Used,": "@Used = global [64 x i8] zeroinitializer, align 1",
    "ptr @Never,": "@Never = global i1 false, align 1",
}

_UNITS: WeakKeyDictionary[FlatProgram, dict[object, tuple[str, str, dict[str, str]]]] = WeakKeyDictionary()
"""Printing a program takes a run of it, and each level of a target asks for the same text."""


class LlvmEmitter(SpellingEmitter):
    name, suffix, comment = "llvm", ".ll", ";"
    abilities = frozenset(Ability) - {Ability.REPEAT}
    omitted_features = frozenset({"volatile", "atomic"})
    percents, doubtful = PERCENTS, tuple(NEWER)

    def __init__(self, *, version: int | None = None, omit: Strings = (), triple: str | None = None) -> None:
        """The arguments are the keys of [emitter], which docs/llvm-ir.md describes. Raises `Mistake`."""
        super().__init__(omit)
        if version is not None and version < OLDEST_VERSION:
            raise Mistake(f"'version' in [emitter] must be {OLDEST_VERSION} or more, not {version}")
        self.leave_out({each for each, (first, _) in NEWER.items() if version and version < first})
        # Without a triple, passes know no vector registers and no native integer widths.
        self.triple = f"{platform.machine()}-unknown-linux-gnu" if triple is None else triple
        if not re.fullmatch(r"[\w.-]*", self.triple, re.ASCII):
            raise Mistake(f"'triple' in [emitter] must be like \"aarch64-linux-gnu\", not {triple!r}")
        self._is_big_endian = bool(_BIG_ENDIAN.match(self.triple)) if self.triple else sys.byteorder == "big"

    def has_vector(self, type: Vector) -> bool:
        return True

    def has_intrinsic(self, node: Intrinsic, spelling: tuple[str, ...]) -> bool:
        return True

    def probe(self, spellings: Iterable[str]) -> str:
        wanted = set(spellings)
        lines = [f"  {instructions}" for each, (_, instructions) in NEWER.items() if each in wanted]
        function = ["define void @probe(i8 %n, ptr %p) {", *lines, "  ret void", "}"]
        return paragraphs(self._header(), function, _main([]))

    def batch(self, programs: Sequence[FlatProgram]) -> str:
        units = [self._unit(program, f"p{number}_") for number, program in enumerate(programs)]
        text = "\n".join(text for text, _, _ in units)
        intrinsics = {name: line for _, _, declared in units for name, line in declared.items()}
        return paragraphs(
            self._header(),
            text.splitlines(),
            _main([start for _, start, _ in units]),
            *([definition] for use, definition in _WHERE_USED.items() if use in text),
            [_RUNS, *sorted(intrinsics.values())],
        )

    def _header(self) -> list[str]:
        return [f'target triple = "{self.triple}"'] if self.triple else []

    def _unit(self, program: FlatProgram, prefix: str) -> tuple[str, str, dict[str, str]]:
        """The program's text, the call that makes its runs, and the intrinsics that it needs."""
        units, key = _UNITS.setdefault(program, {}), (self.spellings, prefix, self._is_big_endian)
        if key not in units:
            plan = Plan(program, self.spellings, prefix, is_big_endian=self._is_big_endian)
            start = f"  call void @Runs(ptr @{plan.names[program.entry]}, i32 {program.runs})"
            units[key] = unit(plan), start, plan.intrinsics
        return units[key]


def _main(starts: list[str]) -> list[str]:
    return ["define i32 @main() noinline optnone {", "entry:", *starts, "  ret i32 0", "}"]
