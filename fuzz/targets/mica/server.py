"""The far side of the sandbox: `python -m fuzz.targets.mica.server DESCRIPTOR FAULT...`.

This process plants the faults, imports the compiler once, and then only forks. Its child does the work, so a
crash, a hang or a leak costs one fork. It must not import any part of Mica before `plant`.
"""

import gc
import importlib
import os
import pickle
import resource
import signal
import sys
import time
from multiprocessing.connection import Connection

from fuzz.children import signal_when_orphaned
from fuzz.faults.patching import plant
from fuzz.targets.mica.watchdog import Death, Done, Watchdog

_JOBS_PER_CHILD = 2000
"""LLVM leaks a little with every module, but a new child starts with the compiler's caches empty."""
_REPLACE_ME = 75


def main() -> None:
    descriptor, *faults = sys.argv[1:]
    plant(faults)
    for name in (
        "fuzz.targets.mica.jobs",
        "fuzz.targets.mica.bisection",
        "fuzz.targets.mica.attachments",
        "mica.backend.x86",
        "mica.backend.llvm",
    ):
        importlib.import_module(name)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.freeze()
    connection, watchdog = Connection(int(descriptor)), Watchdog()
    connection.send(Done(time.process_time()))
    while True:
        spent = _cpu_seconds()
        child = os.fork()
        if child == 0:
            os._exit(_serve(connection, watchdog, spent))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stage = watchdog.take_stage()
        if status == 0 and stage is None:
            return
        if status != _REPLACE_ME:
            connection.send(Death(status, stage, _cpu_seconds()))


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _serve(connection: Connection, watchdog: Watchdog, spent: float) -> int:
    """Each request is a generator function and its arguments, or None to ask for a fresh child."""
    signal_when_orphaned(signal.SIGKILL)
    watchdog.install()
    # The IR is full of cycles, so collecting in the middle of a job finds little and costs much.
    gc.disable()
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
            # Only what this job made: the caches that outlive jobs would be scanned again for each.
            gc.collect(0)
    except (EOFError, ConnectionError):
        return 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return _REPLACE_ME


if __name__ == "__main__":
    main()
