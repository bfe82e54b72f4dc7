"""The errors that are the user's to mend. The command line prints the message and exits with status 2."""

from collections.abc import Iterator
from contextlib import contextmanager


class SetupError(Exception):
    """An option, a profile, a target, a folder or the machine is at fault. The message says what to mend."""


class BadCase(SetupError):
    """A file is unreadable, is not a valid program, or has a damaged record. The message names the place."""


@contextmanager
def machine_errors(advice: str = "") -> Iterator[None]:
    """Turns trouble with the disk, the memory or the system into `SetupError`, so no compiler is blamed."""
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise SetupError(f"{place}{error.strerror or error}{advice}") from error
    except MemoryError as error:
        raise SetupError(f"out of memory{advice}") from error
