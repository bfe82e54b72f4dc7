"""Vectors and bit built-ins are printed in GNU C, with no undefined behaviour and the reference's results."""

import pytest

from fuzz.emit import emit, emit_batch, open_emitter
from mica.tree.types import FLOAT64, INT8, INT32, INT64, UINT16, UINT64, VECTORS
from tests.fuzz.emit.c_programs import assert_right, build_and_run, respelled, spelled
from tests.intrinsic_programs import every_operation

GNU = open_emitter("c", {"extensions": True})
SANITIZED = (
    "-std=c11 -w -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all case.c -o case -lm"
)
TYPES = INT8, UINT16, INT32, INT64, UINT64, VECTORS[INT8, 8], VECTORS[UINT16, 2], VECTORS[INT64, 2]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_every_operation_is_defined_and_right(tmp_path, compiler):
    subjects = [every_operation(type) for type in (*TYPES, VECTORS[FLOAT64, 2])]
    subjects.append(respelled(every_operation(VECTORS[INT32, 4]), ["lane-loops:1", "idioms"]))
    assert_right(build_and_run(tmp_path, emit_batch(subjects, GNU), f"{compiler} {SANITIZED}"), subjects)


@pytest.mark.parametrize("options", [{}, {"extensions": True, "omit": ["vectors", "bit-builtins"]}])
def test_a_compiler_without_them_gets_arrays_and_loops(options):
    subject = spelled("var a: int8x2; begin write(popcount(a), clz(a[0])) end.")
    assert "vector_size" in emit(subject, GNU)
    source = emit(subject, open_emitter("c", options))
    assert "vector_size" not in source
    assert "__builtin" not in source
