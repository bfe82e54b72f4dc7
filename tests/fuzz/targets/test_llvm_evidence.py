"""What is kept of LLVM's dying words and of its modules."""

import pytest
from llvmlite import binding

from fuzz.targets.llvm import output

MODULE = """\
; ModuleID = '<string>'
source_filename = "<string>"

; Function Attrs: nounwind
define void @f(i1 %c) #0 {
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
def test_dying_words_lose_what_differs_between_programs(line, words):
    assert output.dying_words(line) == words
    assert output.is_reason(words or "SIGABRT") == bool(words)


def test_a_trimmed_module_is_valid_and_has_only_what_it_uses():
    text = output.trimmed(MODULE)
    binding.parse_assembly(text).verify()
    assert [word for word in ("@mica.record(", "cold", ";", "source_filename") if word in text] == []
    assert "noinline" in text and "nounwind" in text


def test_only_a_phi_that_is_its_own_operand_refers_to_itself():
    assert output.self_referring_phis(MODULE) == 1
