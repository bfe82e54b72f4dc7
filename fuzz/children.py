"""Starting a process that runs one of our modules, and tying its life to its parent's."""

import ctypes
import os
import signal
import sys
from pathlib import Path

_PR_SET_PDEATHSIG = 1


def module_command(module: str, *arguments: object) -> tuple[list[str], dict[str, str]]:
    """With its environment. It runs the code that is running here, whatever lies in the working folder."""
    search = os.pathsep.join(filter(None, (str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH"))))
    return [sys.executable, "-P", "-m", module, *map(str, arguments)], os.environ | {"PYTHONPATH": search}


def signal_when_orphaned(which: signal.Signals) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(which))
