"""Writing a file so that a reader, or a crash, sees the old text or the new one and nothing between."""

import os
import re
import shutil
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    """Line ends are written as they are in the text. A link is followed, and permissions are kept."""
    path = path.resolve()
    scratch = path.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.part")
    try:
        with scratch.open("x", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def remove_leftovers(folder: Path) -> None:
    """Removes the scratch files of writers that were killed midway."""
    for scratch in folder.glob(".*.part"):
        writer = re.fullmatch(r"\.(\d+)-[0-9a-f]{8}\.part", scratch.name)
        if writer and not Path("/proc", writer[1]).exists():
            scratch.unlink(missing_ok=True)
