"""Runs on a Dask worker, and hands each task to a worker process of our own with the usual limits."""

import pickle
from dataclasses import dataclass
from threading import Lock, Timer

from distributed import get_worker

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import Done, Improved, Lost, Task
from fuzz.campaign.workers.local import LocalWorkers
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.checkout.build import ROOT, fingerprint
from fuzz.checkout.version import VERSION
from fuzz.errors import SetupError

_SOURCES = {
    str(file.relative_to(ROOT)): file.read_text("utf-8") for file in (ROOT / "fuzz").rglob("[!.]*.py")
}
BUILD = f"{VERSION}+{fingerprint(_SOURCES)}"
"""Identifies the harness's own source, which decides how tasks are pickled and how programs are judged.

`WorkerConfig.require_same_build` checks the rest: the generator, the emitters and the compilers.
"""
_IDLE_SECONDS = 60
"""An unused worker process ends after this long, in case its campaign was killed and cannot release it."""


@dataclass(frozen=True, slots=True)
class Answer:
    event: Done | Lost
    cpu_seconds: float
    peak_bytes: int


_lock = Lock()
_idle: dict[LocalWorkers, tuple[str, Timer]] = {}
_released: set[str] = set()


def perform(build: str, campaign: str, request: bytes) -> bytes:
    """Performs one task.

    It is unpickled only if the builds match, since a Dask worker may join at any time.
    """
    if build != BUILD:
        raise SetupError(f"the Dask worker {get_worker().address} has build {BUILD}, not {build}")
    config: WorkerConfig
    limits: WorkerLimits
    task: Task
    config, limits, task = pickle.loads(request)
    local = _borrow(campaign) or LocalWorkers(config, 1, limits, fork=False)
    before = local.cpu_seconds
    try:
        local.submit(task)
        while campaign not in _released:
            for event in local.wait(0.2):
                if isinstance(event, Improved):
                    get_worker().log_event(campaign, pickle.dumps(event))
                else:
                    answer = Answer(event, local.cpu_seconds - before, local.peak_bytes)
                    _give_back(campaign, local)
                    return pickle.dumps(answer)
    except BaseException:
        local.close()
        raise
    local.close()
    return b""


def release(campaign: str) -> None:
    with _lock:
        _released.add(campaign)
    while local := _borrow(campaign):
        local.close()


def _borrow(campaign: str) -> LocalWorkers | None:
    with _lock:
        local = next((local for local, (owner, _) in _idle.items() if owner == campaign), None)
        if local:
            _idle.pop(local)[1].cancel()
        return local


def _give_back(campaign: str, local: LocalWorkers) -> None:
    with _lock:
        timer = Timer(0 if campaign in _released else _IDLE_SECONDS, _expire, [local])
        timer.daemon = True
        _idle[local] = campaign, timer
        timer.start()


def _expire(local: LocalWorkers) -> None:
    with _lock:
        unused = _idle.pop(local, None)
    if unused:
        local.close()
