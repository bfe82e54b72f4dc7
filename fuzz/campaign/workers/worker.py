"""The main loop of a worker process, which opens one judge and performs tasks until it is told to end."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import NoReturn

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import CheckCase, Describe, Improved, JudgeBatch, Result, Shrink, Survey, Task
from fuzz.campaign.workers import judging
from fuzz.campaign.workers.corpus_check import check_corpus_case
from fuzz.campaign.workers.shrinking import investigate
from fuzz.errors import SetupError
from fuzz.guide.survey import survey
from fuzz.judge.judge import Judge
from fuzz.processes.session import kill_session, signal_when_orphaned

GRACE_SECONDS = 2
"""How long a worker that is told to end has for closing its targets."""


@dataclass(frozen=True, slots=True)
class Reply:
    result: Result
    cpu_seconds: float
    """The CPU time that the worker has used so far."""


def main(connection: Connection, parent: int) -> NoReturn:
    """Receives a `WorkerConfig` and then tasks. Sends `Improved`, `Reply` or `SetupError`."""
    status = 0
    try:
        _bind_to(parent)
        _serve(connection)
    except (SystemExit, EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        if os.getppid() != parent and os.getsid(0) == os.getpid():
            # Nobody else is left to end what the targets have started.
            kill_session(os.getpid())
        # A forked worker must not return into, or clean up after, the process that it is a copy of.
        os._exit(status)


def _bind_to(parent: int) -> None:
    # In a session of its own it gets no Ctrl-C, and all that it starts can be found and killed.
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, _leave)
    signal_when_orphaned(signal.SIGTERM)
    if os.getppid() != parent:
        raise SystemExit
    # Standard output belongs to the summary.
    os.dup2(2, 1)
    gc.freeze()
    # By default Python collects after 700 allocations, and would scan a program's trees again and again.
    gc.set_threshold(30_000)


def _leave(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.alarm(GRACE_SECONDS)
    raise SystemExit


def _serve(connection: Connection) -> None:
    config: WorkerConfig = connection.recv()
    identity = config.identity
    try:
        with Judge(
            identity.targets, identity.faults, against=identity.against, waived=identity.waived
        ) as judge:
            config.require_same_build(judge)
            for target in judge.targets.values() if identity.focus else ():
                target.watch(identity.focus)
            while True:
                result = perform(connection.recv(), judge, config, connection.send)
                connection.send(Reply(result, judge.cpu_seconds))
    except SetupError as error:
        connection.send(error)
        # If the worker ended now, that could be taken for a crash before the message is read.
        while True:
            connection.recv()


def perform(task: Task, judge: Judge, config: WorkerConfig, send: Callable[[Improved], None]) -> Result:
    match task:
        case CheckCase():
            return check_corpus_case(task, judge)
        case Survey(_, sources):
            return [survey(source, judge, bool(config.identity.focus)) for source in sources]
        case JudgeBatch():
            return judging.judge_batch(task, judge, config.profile)
        case Describe():
            return judging.describe(task, judge.faults, judging.program_of(task, judge, config.profile))
        case Shrink(name):
            return investigate(task, judge, config.profile, lambda best: send(Improved(name, best)))


if __name__ == "__main__":
    # The module is imported by its real name, so that what it sends can be unpickled.
    from fuzz.campaign.workers import worker

    worker.main(Connection(int(sys.argv[1])), int(sys.argv[2]))
