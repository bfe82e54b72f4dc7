"""CPU time, as each part of `speed` counts it."""

import resource
import time
from collections.abc import Iterator
from itertools import count


def cpu_seconds() -> float:
    """The CPU time of this process and of those that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seeds_for(seconds: float, first: int, step: int = 1) -> Iterator[int]:
    """Until the caller has spent that much CPU time on them."""
    end = cpu_seconds() + seconds
    for seed in count(first, step):
        yield seed
        if cpu_seconds() >= end:
            return
