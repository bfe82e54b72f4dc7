"""How many cores this process may keep busy, which is the default of `--jobs`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees all cores of its host, so its CPU quota counts too. `root` holds /proc and /sys."""
    return min([len(os.sched_getaffinity(0)), *map(ceil, _quotas(root))])


def _quotas(root: Path) -> Iterator[float]:
    """Gives the quota, in cores, of the process's control group and of each group above it."""
    memberships = root / "proc/self/cgroup"
    for line in os.fsdecode(memberships.read_bytes()).splitlines() if memberships.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            mount, files = "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        group = Path(path.lstrip("/"))
        for folder in (root / mount / each for each in (group, *group.parents)):
            # A group without a quota has no such file, or says `max` or -1.
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / name).read_text() for name in files).split())
                if quota > 0:
                    yield quota / period
