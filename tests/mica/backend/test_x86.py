import re
import subprocess
import sys

import pytest

from mica.backend import x86
from mica.backend.x86.encoding import EncodingError, encode
from mica.backend.x86.operands import RAX, RSI
from mica.ir.parser import parse_module
from mica.runtime.emulation import EmulatedCode

TEXT = """
    type Pair = record(left: int32, right: int32)
    function pick(%pairs: var array[1..9] of Pair, %i: int32): float64
    entry:
      bounds checked %i, array[1..9] of Pair  !4
      %pair = element %pairs, %i, array[1..9] of Pair
      %right = field %pair, Pair.right
      %value = load int32 %right
      %large = gt %value, 7
      branch %large, yes, no
    yes:
      return 1.5
    no:
      return -0.0
    function program()
    entry:
      return"""


def test_the_listing_shows_folded_addresses_fused_branches_stubs_and_literals():
    text = x86.assembly(parse_module(TEXT))
    assert re.search(r"movsxd (\w+), \[rdi\+rsi\*8-4\]\n +cmp \1, 7\n +jle pick.no\n", text)
    assert text.index("ja trap.bounds.4") < text.index("program:") < text.index("trap.bounds.4:")
    assert "movsd xmm0, [float.0]" in text
    assert "float.0:\n    .double 1.5\n" in text


def test_the_environment_can_force_emulation(monkeypatch):
    monkeypatch.setenv("MICA_EMULATE", "1")
    assert isinstance(x86.compile_module(parse_module(TEXT)).code, EmulatedCode)


def test_the_low_byte_of_rsi_gets_its_prefix():
    assert encode("test", 1, RSI, RSI) == bytes.fromhex("4084f6")


def test_an_impossible_instruction_is_an_exception():
    with pytest.raises(EncodingError, match="shl rax, 300"):
        encode("shl", 8, RAX, 300)


def test_llvm_is_not_loaded():
    script = "import sys, mica.backend.x86, mica.runtime.supervise; sys.exit('llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
