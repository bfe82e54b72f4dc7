"""A campaign's folder: how it is made, held and read. The journal is enough to make its reports again."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from fuzz.campaign.state import Contents
from fuzz.campaign.store.journal import FILE_NAME, Journal
from fuzz.campaign.triage.grouping import FINDINGS
from fuzz.errors import SetupError

_OWN_NAMES = (FINDINGS, "index.html", "junit.xml", "summary.md")


def new_dated_folder() -> Path:
    parent = Path("campaigns").absolute()
    parent.mkdir(exist_ok=True)
    date = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    for attempt in count(1):
        folder = parent / (date if attempt == 1 else f"{date}-{attempt}")
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    return folder


@contextmanager
def hold(folder: Path) -> Iterator[Journal]:
    """The journal, for this process alone. Workers do not inherit the lock, and it ends with the process."""
    if not (folder / FILE_NAME).exists():
        for name in _OWN_NAMES:
            if (folder / name).exists():
                raise SetupError(
                    f"{folder} is not a campaign's folder, and a campaign would overwrite its {name}"
                )
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise SetupError(f"{folder} is in use by another process") from None
        with closing(Journal(folder)) as journal:
            yield journal


@contextmanager
def disk_errors(advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise SetupError(f"{place}{error.strerror or error}{advice}") from error


def read_campaign(folder: Path) -> Contents:
    """Needs no lock: a running campaign is seen as of its last batch."""
    if (folder / FILE_NAME).is_file():
        with closing(Journal(folder)) as journal:
            if contents := journal.load():
                return contents
    raise SetupError(f"{folder} holds no campaign: there is no {FILE_NAME} in it, or an empty one")
