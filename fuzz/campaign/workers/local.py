"""Workers on this machine. Each starts when it has a task, and is replaced when it is recycled or lost."""

import time
from multiprocessing import connection

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import Event, Task
from fuzz.campaign.workers.process import WorkerLimits, WorkerProcess

_INSPECTION_SECONDS = 1.0


class LocalWorkers:
    remote = False

    def __init__(self, config: WorkerConfig, jobs: int, limits: WorkerLimits, *, fork: bool = True) -> None:
        self.slots = jobs
        self._config, self._limits, self._fork = config, limits, fork
        self._workers: list[WorkerProcess] = []
        self._retired_seconds = 0.0
        self._retired_peak = 0
        self._inspected = time.monotonic()

    @property
    def cpu_seconds(self) -> float:
        return self._retired_seconds + sum(worker.cpu_seconds for worker in self._workers)

    @property
    def peak_bytes(self) -> int:
        return max([self._retired_peak, *(worker.peak_bytes for worker in self._workers)])

    def submit(self, task: Task) -> None:
        idle = next((worker for worker in self._workers if worker.task is None), None)
        if idle is None:
            idle = WorkerProcess(self._config, self._limits, fork=self._fork)
            self._workers.append(idle)
        idle.submit(task)

    def wait(self, seconds: float) -> list[Event]:
        busy = [worker for worker in self._workers if worker.task]
        ready = connection.wait([worker.connection for worker in busy], seconds)
        events = [worker.receive() for worker in busy if worker.connection in ready]
        if time.monotonic() - self._inspected >= _INSPECTION_SECONDS:
            events += filter(None, [worker.inspect() for worker in self._workers if worker.alive])
            self._inspected = time.monotonic()
        self._retire(
            [each for each in self._workers if not each.alive or (not each.task and each.needs_recycling)]
        )
        return events

    def close(self) -> None:
        self._retire(list(self._workers))

    def _retire(self, workers: list[WorkerProcess]) -> None:
        if living := [worker for worker in workers if worker.alive]:
            for worker in living:
                worker.dismiss()
            for worker in living:
                worker.reap()
        for worker in workers:
            self._workers.remove(worker)
            self._retired_seconds += worker.cpu_seconds
            self._retired_peak = max(self._retired_peak, worker.peak_bytes)
