"""Workers on a Dask cluster. The journal, the corpus and the reports stay with the coordinator."""

import logging
import pickle
import time
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any
from uuid import uuid4

import distributed

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import Event, Improved, Lost, Task
from fuzz.campaign.workers import remote
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.errors import SetupError

_CONNECT_SECONDS = 3
_FIRST_WORKER_SECONDS = 30
_NO_WORKER_SECONDS = 600
_RECOUNT_SECONDS = 2
_TASKS_PER_THREAD = 2
"""One task waits while the other runs, which hides the round trip to the scheduler."""
# Each worker evaluates this text. A function of ours could not be unpickled by a worker without it.
_BUILD_QUERY = f"__import__('importlib').import_module('{remote.__name__}').BUILD"


class _Client(distributed.Client):
    def __del__(self) -> None:
        # A client whose constructor failed raises the same error again here, which Python would print.
        with suppress(Exception):
            super().__del__()  # type: ignore[no-untyped-call]


class ClusterWorkers:
    remote = True

    def __init__(self, address: str, config: WorkerConfig, limits: WorkerLimits) -> None:
        self.slots = 0
        self.cpu_seconds = 0.0
        self.peak_bytes = 0
        self._address, self._config, self._limits = address, config, limits
        self._campaign = f"mica-fuzz-{uuid4().hex}"
        self._arrivals: SimpleQueue[Improved | tuple[Task, bytes | BaseException]] = SimpleQueue()
        self._futures: dict[Task, Any] = {}
        self._counted = self._last_worker_seen = time.monotonic()
        self._closed = False
        # Whatever goes wrong reaches the user as one message, and not also as the client's tracebacks.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        client_type: Any = _Client
        try:
            self._client = client_type(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SetupError(f"cannot reach the Dask scheduler at {address}: {error}") from error
        try:
            self._meet_workers()
        except BaseException:
            self._client.close()
            raise

    def submit(self, task: Task) -> None:
        request = pickle.dumps((self._config, self._limits, task))
        try:
            future = self._client.submit(remote.perform, remote.BUILD, self._campaign, request, pure=False)
        except Exception as error:
            raise self._scheduler_lost() from error
        self._futures[task] = future
        future.add_done_callback(partial(self._fetch, task))

    def wait(self, seconds: float) -> list[Event]:
        if time.monotonic() - self._counted >= _RECOUNT_SECONDS:
            self._count_workers()
        try:
            arrival = self._arrivals.get(timeout=seconds)
        except Empty:
            return []
        if isinstance(arrival, Improved):
            return [arrival]
        task, outcome = arrival
        del self._futures[task]
        if isinstance(outcome, distributed.KilledWorker):
            return [Lost(task, "the Dask workers that ran it died", from_outside=True)]
        if isinstance(outcome, SetupError):
            raise outcome
        if isinstance(outcome, BaseException):
            self._count_workers()
            raise SetupError(f"the Dask cluster could not run a task: {outcome!r}") from outcome
        answer: remote.Answer = pickle.loads(outcome)
        self.cpu_seconds += answer.cpu_seconds
        self.peak_bytes = max(self.peak_bytes, answer.peak_bytes)
        return [answer.event]

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        # A frozen machine must not hold up the summary, so this waits only briefly. A worker process that
        # misses the message ends by itself once it has been idle for a while.
        telling = Thread(target=self._release_workers, daemon=True)
        telling.start()
        telling.join(_CONNECT_SECONDS)
        with suppress(TimeoutError):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _release_workers(self) -> None:
        with suppress(Exception):
            if self._client.status == "running":
                self._client.run(remote.release, self._campaign, on_error="ignore")

    def _meet_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise SetupError(f"the Dask scheduler at {self._address} has no workers") from None
        for worker, build in self._client.run(eval, _BUILD_QUERY, on_error="return").items():
            if isinstance(build, OSError):
                continue  # It has just died, and will be given no work.
            if build != remote.BUILD:
                found = (
                    f"build {build}" if isinstance(build, str) else f"an older mica-fuzz or none ({build})"
                )
                raise SetupError(f"the Dask worker {worker} has {found}; it needs build {remote.BUILD}")
        self._client.subscribe_topic(self._campaign, lambda event: self._arrivals.put(pickle.loads(event[1])))
        self._count_workers()

    def _count_workers(self) -> None:
        if self._client.status != "running":
            raise self._scheduler_lost()
        try:
            threads = sum(self._client.nthreads().values())
        except OSError as error:
            raise self._scheduler_lost() from error
        self.slots = max(1, _TASKS_PER_THREAD * threads)
        self._counted = time.monotonic()
        if threads:
            self._last_worker_seen = self._counted
        elif self._counted - self._last_worker_seen > _NO_WORKER_SECONDS:
            raise SetupError(f"the Dask scheduler at {self._address} has lost all its workers")

    def _fetch(self, task: Task, future: Any) -> None:
        """Queues a task's result.

        It runs in another thread, since it blocks if the Dask worker has just died.
        """
        try:
            self._arrivals.put((task, future.result()))
        except BaseException as error:
            self._arrivals.put((task, error))

    def _scheduler_lost(self) -> SetupError:
        return SetupError(f"lost the Dask scheduler at {self._address}; the same --out resumes the campaign")
