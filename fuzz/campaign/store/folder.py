"""Makes, locks and reads a campaign's folder."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from fuzz.campaign.state import Contents
from fuzz.campaign.store.journal import FILE_NAME, Journal
from fuzz.errors import SetupError
from fuzz.results.finding import FINDINGS, UNEXAMINED

_OWN_NAMES = (FINDINGS, UNEXAMINED, "index.html", "junit.xml", "summary.md")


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
    """Locks the folder and opens its journal.

    Workers do not inherit the lock, so it ends with this process.
    """
    output = next((name for name in _OWN_NAMES if (folder / name).exists()), None)
    if output and not (folder / FILE_NAME).exists():
        raise SetupError(f"{folder} is not a campaign's folder, and a campaign would overwrite its {output}")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise SetupError(f"{folder} is in use by another process") from None
        with closing(Journal(folder)) as journal:
            # A campaign writes its journal before anything else, so this one has been emptied since.
            if output and journal.is_blank():
                raise SetupError(
                    f"{journal.path} is damaged: it is empty, but a campaign's {output} lies beside it."
                    " Give another --out"
                )
            yield journal


def read_campaign(folder: Path) -> Contents:
    """Reads the journal without the lock. A running campaign is seen as of its last batch."""
    if (folder / FILE_NAME).is_file():
        with closing(Journal(folder)) as journal:
            if contents := journal.load():
                return contents
    raise SetupError(f"{folder} holds no campaign: there is no {FILE_NAME} in it, or an empty one")
