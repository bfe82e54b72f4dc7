"""Scratch folders, and the process that cleans up if their owner is killed before it can.

Each process that runs commands has one cleaner: a small shell that reads from a pipe which sessions have
started and ended. The pipe closes when the owner ends, however it ends. If a session or a scratch folder is
left then, the shell runs this module to remove it.
"""

import glob
import os
import secrets
import select
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.processes.python import module_command
from fuzz.processes.session import kill_session, kill_tree

# It runs in the background, so that it is nobody's descendant and outlives the killing of a process tree.
_SCRIPT = """
exec 3<&0
(
  live= left=
  while read -r change pid; do
    if [ "$change" = started ]; then live="$live <$pid>"
    else case $live in *" <$pid>"*) live=${live%%" <$pid>"*}${live#*" <$pid>"};; esac; fi
  done <&3
  for folder in "$0"*; do [ -e "$folder" ] && left=yes; done
  [ -z "$live$left" ] || exec "$@" "$0" "$live"
) &
"""


class Cleaner:
    """The process that cleans up after this one. Its pipe takes lines `started PID` and `ended PID`."""

    def __init__(self, parent_folder: str) -> None:
        self.parent_folder = parent_folder
        self.prefix = f"mica-fuzz-{secrets.token_hex(6)}-"
        """How the names of this process's scratch folders begin."""
        reading, self.pipe = os.pipe()
        try:
            subprocess.run(
                [
                    "/bin/sh",
                    "-c",
                    _SCRIPT,
                    os.path.join(parent_folder, self.prefix),
                    *module_command(__name__),
                ],
                stdin=reading,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        finally:
            os.close(reading)

    def is_alive(self) -> bool:
        poll = select.poll()
        poll.register(self.pipe, select.POLLERR)
        return not poll.poll(0)

    def forget(self, leader: int) -> None:
        with suppress(BrokenPipeError):
            os.write(self.pipe, f"ended {leader}\n".encode())


_cleaners: list[Cleaner] = []
_lock = threading.Lock()


def own_cleaner() -> Cleaner:
    with _lock:
        parent_folder = tempfile.gettempdir()
        if not (_cleaners and _cleaners[-1].parent_folder == parent_folder and _cleaners[-1].is_alive()):
            _cleaners.append(Cleaner(parent_folder))
        return _cleaners[-1]


def _leave_cleaners_to_parent() -> None:
    global _lock
    _lock = threading.Lock()
    while _cleaners:
        os.close(_cleaners.pop().pipe)


os.register_at_fork(after_in_child=_leave_cleaners_to_parent)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Makes a folder for a block. An `OSError` there, such as a full disk, becomes a `SetupError`."""
    try:
        cleaner = own_cleaner()
        with tempfile.TemporaryDirectory(
            prefix=cleaner.prefix, dir=cleaner.parent_folder, ignore_cleanup_errors=True
        ) as folder:
            yield Path(folder)
    except OSError as error:
        raise scratch_error(error.strerror or str(error)) from None


def scratch_error(reason: str) -> SetupError:
    where = f" in {tempfile.tempdir}" if tempfile.tempdir else ""
    return SetupError(f"cannot work in a scratch folder{where}: {reason}. TMPDIR chooses another place.")


def _clean_up(prefix: str, sessions: str) -> None:
    for word in sessions.split():
        leader = int(word.strip("<>"))
        kill_tree(leader)
        kill_session(leader)
    if folders := glob.glob(f"{glob.escape(prefix)}*"):
        # A command may have made a subfolder read-only.
        subprocess.run(["chmod", "-R", "u+rwX", *folders])
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _clean_up(*sys.argv[1:])
