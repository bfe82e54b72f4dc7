"""Tells a command that failed for lack of disk, memory or processes from one that failed by its own fault."""

import os
import re
import resource
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.processes.cleaner import scratch_error
from fuzz.targets.external.process import CommandLimits, Finished, inherited_limit

_LEAST_FREE_BYTES = 8 << 20
_LEAST_FREE_FILES = 16
"""A compiler removes its files when it fails, so a disk that was full then has a little room again."""
_NO_SPACE = re.compile(r"No space left on device|Disk quota exceeded")
_NO_PROCESS = re.compile(
    r"Too many open files in system|Cannot fork|(?:fork|spawn)\b.{0,40}Resource temporarily unavailable"
)
_NO_MEMORY = re.compile(
    r"out of memory|memory exhausted|cannot allocate memory|bad_alloc|failed to (?:allocate|map segment)",
    re.IGNORECASE,
)


def require_sound_machine(failed: Finished, folder: Path, limits: CommandLimits) -> None:
    """Raises `SetupError` or `OSError` if the machine may be why a command failed in this scratch folder."""
    text = f"{failed.errors}\n{failed.output}"
    if found := _NO_SPACE.search(text):
        raise scratch_error(found[0])
    # Some compilers do not notice a failed write, and leave a program that is cut short.
    _require_space(folder)
    if found := _NO_PROCESS.search(text):
        raise SetupError(f"a command could not start a process: {found[0]}")
    if (ceiling := inherited_limit(resource.RLIMIT_AS, limits.memory_bytes)) and _NO_MEMORY.search(text):
        raise SetupError(
            f"a command ran out of memory under `ulimit -v {ceiling >> 10}`, which allows less than the "
            "target's memory_mb. Raise the one or lower the other."
        )
    too_large = failed.cause == "SIGXFSZ" or "File size limit exceeded" in text
    if too_large and (ceiling := inherited_limit(resource.RLIMIT_FSIZE, limits.file_bytes)):
        raise SetupError(
            f"a command could not write a file of more than {ceiling:,} bytes; raise `ulimit -f`"
        )
    if failed.timed_out and (ceiling := inherited_limit(resource.RLIMIT_CPU, limits.cpu_seconds)):
        raise SetupError(f"a command may use only {ceiling} s of CPU time; raise `ulimit -t`")


def _require_space(folder: Path) -> None:
    disk = os.statvfs(folder)
    free = disk.f_frsize * (disk.f_bavail if os.geteuid() else disk.f_bfree)
    # A file system that does not count its blocks or files gives a total of 0.
    if disk.f_blocks and free < _LEAST_FREE_BYTES:
        raise scratch_error(f"its disk is full, with {free >> 10:,} KB free")
    if disk.f_files and disk.f_ffree < _LEAST_FREE_FILES:
        raise scratch_error("its disk has room for no more files")
