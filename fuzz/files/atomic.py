"""Writes a file so that it holds either the old text or the new one, even if the writer is killed."""

import os
import re
import shutil
from itertools import count
from pathlib import Path

import psutil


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


def back_up(path: Path) -> Path:
    """Copy a file to `NAME.~1~` beside it, or to the next such name that is free, and return the copy."""
    names = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
    return Path(shutil.copy2(path, next(name for name in names if not os.path.lexists(name))))


def remove_leftovers(folder: Path) -> None:
    """Removes the scratch files of writers that were killed midway."""
    for scratch in folder.glob(".*.part"):
        writer = re.fullmatch(r"\.(\d{1,9})-[0-9a-f]{8}\.part", scratch.name)
        if writer and not psutil.pid_exists(int(writer[1])):
            scratch.unlink(missing_ok=True)
