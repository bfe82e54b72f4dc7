"""The server of the sandbox.

This process loads the compiler once, and then only forks. Its child does the work, so a crash, a hang or a
leak costs one fork. As a main program it loads nothing, and each job imports what it needs.
"""

import gc
import os
import pickle
import resource
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn

from fuzz.errors import SetupError
from fuzz.processes.sandbox.watchdog import Death, Done, Watchdog
from fuzz.processes.session import signal_when_orphaned

_JOBS_PER_CHILD = 2000
"""A child is replaced after so many jobs, since LLVM leaks. Doing so sooner would waste its caches."""
_REPLACE_ME = 75
"""The exit status of a child that has done its share of jobs."""


def serve(load: Callable[..., type[BaseException]]) -> NoReturn:
    """Serves jobs until the client goes away.

    The first command-line argument is the connection's descriptor, and `load` is given the others. It loads
    all that any job will need, so that what is missing is not blamed on a program, and returns the exception
    that tells of a shortage of memory.
    """
    descriptor, *arguments = sys.argv[1:]
    connection = Connection(int(descriptor))
    # Loading makes little garbage. The IR is full of cycles, so collecting in the middle of a job finds
    # little and costs much.
    gc.disable()
    try:
        _fork_children(connection, load(*arguments))
    except ImportError as error:
        connection.send(SetupError(f"the compiler cannot be loaded: {error}"))
    except (MemoryError, OSError) as error:
        connection.send(_shortage(str(error) or "out of memory"))
    # The client waits for this exit, and Python's own would first take every module apart.
    os._exit(0)


def _shortage(reason: str) -> SetupError:
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    advice = "" if limit == resource.RLIM_INFINITY else f". Raise `ulimit -v`, which is {limit >> 10}."
    return SetupError(f"the compiler cannot run on this machine: {reason}{advice}")


def _fork_children(connection: Connection, shortage: type[BaseException]) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.freeze()
    watchdog = Watchdog()
    connection.send(Done(time.process_time()))
    while True:
        spent = _cpu_seconds()
        child = os.fork()
        if child == 0:
            os._exit(_do_jobs(connection, watchdog, spent, shortage))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stage = watchdog.take_stage()
        if status == 0 and stage is None:
            return
        if status != _REPLACE_ME:
            connection.send(Death(status, stage, _cpu_seconds()))


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _do_jobs(connection: Connection, watchdog: Watchdog, spent: float, shortage: type[BaseException]) -> int:
    """Each request is a generator function and its arguments, or None to ask for a fresh child."""
    signal_when_orphaned(signal.SIGKILL)
    watchdog.install()
    try:
        for _ in range(_JOBS_PER_CHILD):
            request = pickle.loads(connection.recv_bytes())
            if request is None:
                break
            job, arguments = request
            for reply in job(watchdog, *arguments):
                with watchdog.paused():
                    connection.send(reply)
            watchdog.rest()
            connection.send(Done(spent + time.process_time()))
            # Only this job's objects are collected, or the lasting caches would be scanned after every job.
            gc.collect(0)
    except (EOFError, ConnectionError):
        return 0
    except shortage as error:
        watchdog.rest()
        connection.send(_shortage(str(error)))
        return 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return _REPLACE_ME


if __name__ == "__main__":
    serve(lambda: MemoryError)
