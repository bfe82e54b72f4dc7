"""Runs a program in a child process, under a time limit."""

import ctypes
import dataclasses
import faulthandler
import os
import pickle
import signal
import threading
import traceback
from typing import NoReturn

from mica.limits import OUTPUT_LIMIT
from mica.outcome import Limit, Outcome
from mica.runtime.contract import CodeCrashed
from mica.runtime.executable import Executable
from mica.runtime.input_table import input_table
from mica.runtime.workspace import OutOfAddressSpace, process_workspace

_PR_SET_PDEATHSIG = 1


def run_supervised(executable: Executable, input_text: str, timeout: float | None) -> Outcome:
    """After `timeout` seconds, the outcome holds the output so far. Raises CodeCrashed."""
    parent = os.getpid()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        _serve(executable, input_text, timeout, parent, writing)
    try:
        os.close(writing)
        with open(reading, "rb") as pipe:
            answer = pipe.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise CodeCrashed(f"compiled code crashed: {cause}")
    result: Outcome | Exception = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result


def _serve(
    executable: Executable, input_text: str, timeout: float | None, parent: int, pipe: int
) -> NoReturn:
    def answer(result: Outcome | Exception) -> NoReturn:
        with open(pipe, "wb") as stream:
            pickle.dump(_portable(result) if isinstance(result, Exception) else result, stream)
        os._exit(0)

    def execute() -> None:
        try:
            executable.code.enter(workspace, tokens)
        except Exception as error:
            errors.append(error)

    errors: list[Exception] = []
    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C, by ending this process.
        faulthandler.disable()  # The parent reports a crash.
        tokens, workspace = input_table(input_text), process_workspace()
        workspace.prepare(executable.globals_size, tokens, OUTPUT_LIMIT, deep=True)
        # Machine code cannot be interrupted, so it gets a thread that this one can walk away from.
        runner = threading.Thread(target=execute)
        runner.start()
        runner.join(None if timeout is None else min(timeout, threading.TIMEOUT_MAX))
        timed_out = runner.is_alive()
        if errors:
            answer(errors[0])
        ending = workspace.ending
        outcome = executable.events.outcome(workspace.events(), ending, OUTPUT_LIMIT)
        if timed_out and outcome.limit is None:
            outcome = dataclasses.replace(outcome, trap=None, limit=Limit.TIME)
        answer(outcome)
    except OutOfAddressSpace as error:
        answer(MemoryError(f"{error}; raise `ulimit -v`"))
    except Exception as error:
        answer(error)
    finally:
        os._exit(1)


def _portable(error: Exception) -> Exception:
    """A new exception that holds only text.

    Not every exception survives pickling, and once Dask is imported, pickle takes its causes along too.
    """
    if type(error) in (CodeCrashed, MemoryError):
        return type(error)(str(error))
    return RuntimeError("the run could not be made:\n" + "".join(traceback.format_exception(error)).rstrip())
