"""How a process ended, in words."""

import signal


def cause_of(status: int) -> str:
    """`status` is minus the signal's number, or the exit status. Not every signal has a name."""
    if status >= 0:
        return f"exit status {status}"
    return next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
