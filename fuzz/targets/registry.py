"""From what `--target` says to a target that is ready to use."""

from collections.abc import Sequence

from fuzz.errors import SetupError
from fuzz.targets.base import Target
from fuzz.targets.mica.target import MicaTarget


def open_target(name: str, faults: Sequence[str] = ()) -> Target:
    """Raises `SetupError`. The faults are planted in Mica; another compiler is as it is."""
    if name == "mica":
        return MicaTarget(faults)
    raise SetupError(f"unknown target '{name}'")
