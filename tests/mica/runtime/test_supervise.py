import dataclasses
import os
import select
import subprocess
import sys
from types import SimpleNamespace

import pytest

from mica.backend import llvm, x86
from mica.ir.parser import parse_module
from mica.outcome import Limit, Outcome, Trap, TrapKind
from mica.runtime.contract import CodeCrashed
from mica.runtime.supervise import run_supervised

ENDLESS = 'function program()\nentry:\nwrite_text "so far"\njump spin\nspin:\njump spin'


@pytest.fixture(params=["x86", "unicorn", "llvm"])
def build(request):
    if request.param == "llvm":
        return lambda text: llvm.compile_module(parse_module(text))
    return lambda text: x86.compile_module(parse_module(text), emulate=request.param == "unicorn")


def test_the_outcome_comes_back(build):
    executable = build("""
        function program()
        entry:
          %x = read checked int8
          write %x
          %y = neg checked int8 %x  !3
          return""")
    assert run_supervised(executable, "-128", None) == Outcome("-128", trap=Trap(TrapKind.OVERFLOW, 3))


def test_a_timeout_keeps_the_output_so_far(build):
    assert run_supervised(build(ENDLESS), "", 0.3) == Outcome("so far", limit=Limit.TIME)


def test_a_store_past_the_globals_is_reported_as_a_crash(build):
    executable = build("""
        global @small: array[0..0] of int8
        function program()
        entry:
          %stray = element @small, 100000, array[0..0] of int8
          store %stray, 1
          return""")
    with pytest.raises(CodeCrashed, match="compiled code crashed"):
        run_supervised(executable, "", None)


class Unloadable(Exception):
    """Pickle writes it, and then calls it with too few arguments."""

    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def run_raising(error):
    def enter(workspace, tokens):
        raise error

    executable = x86.compile_module(parse_module(ENDLESS))
    run_supervised(dataclasses.replace(executable, code=SimpleNamespace(enter=enter)), "", None)


def test_an_error_that_pickle_cannot_carry_comes_back_as_text():
    with pytest.raises(RuntimeError, match=r"(?s)in enter.*Unloadable: one and two"):
        run_raising(Unloadable("one", "two"))


def test_a_crash_comes_back_without_what_it_holds():
    crash = CodeCrashed("it fell over")
    crash.reason = Unloadable("one", "two")
    with pytest.raises(CodeCrashed, match="it fell over"):
        run_raising(crash)


def test_the_child_ends_with_its_parent():
    script = f"""if True:
        import os, signal, threading
        from mica.backend import x86
        from mica.ir.parser import parse_module
        from mica.runtime.supervise import run_supervised
        executable = x86.compile_module(parse_module({ENDLESS!r}))
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGKILL)).start()
        run_supervised(executable, "", 30)
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.wait() == -9
        # The child holds the pipe too, so it reads as ended only once both have.
        assert select.select([parent.stdout], [], [], 10)[0]
        assert os.read(parent.stdout.fileno(), 1) == b""
