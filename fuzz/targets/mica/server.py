"""The main program of the sandbox in which Mica runs. It must not import any part of Mica before `plant`."""

import importlib
import mmap
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from fuzz.faults.patching import patched_sources, plant
from fuzz.processes.python import PackageFinder
from fuzz.processes.sandbox.client import Sandbox
from fuzz.processes.sandbox.server import serve
from fuzz.targets.mica import probes

LEAST_VERSIONS = {"llvmlite": "0.50", "unicorn": "2.1.3"}
"""Older releases of these can be imported, and then fail in ways that look like bugs of the compiler."""
_SPARE_BYTES = 128 << 20
"""The address space that must be left for compiling, once everything is loaded."""


def mica_sandbox(
    faults: Sequence[str] = (), checkout: Path | None = None, lines: Sequence[str] = ()
) -> Sandbox:
    """Returns a sandbox that loads Mica with these faults. Raises `SetupError` if one cannot be planted.

    With a checkout, the sandbox loads the Mica in that folder, and can only measure its code. `lines`
    are the changed lines of `--focus`, which get probes of their own.
    """
    patched_sources(faults)
    return Sandbox(__name__, [str(checkout or ""), str(len(faults)), *faults, *lines])


def _load(checkout: str, fault_count: str, *rest: str) -> type[BaseException]:
    faults, lines = rest[: int(fault_count)], rest[int(fault_count) :]
    plant(faults)
    if checkout:
        return _load_old_build(checkout)
    probes.install(patched_sources(faults), lines)
    return _load_compiler()


def _load_old_build(checkout: str) -> type[BaseException]:
    # The folder may be a user's working tree, in which nothing is to be written.
    sys.dont_write_bytecode = True
    sys.meta_path.insert(0, PackageFinder(checkout, "mica"))
    for name in ("fuzz.targets.mica.leftovers.jobs", "mica.backend.x86"):
        importlib.import_module(name)
    return MemoryError


def _load_compiler() -> type[BaseException]:
    _require("llvmlite")
    for name in (
        "fuzz.targets.mica.jobs",
        "fuzz.targets.mica.bisection",
        "fuzz.targets.mica.attachments",
        "fuzz.targets.mica.leftovers.jobs",
        "mica.backend.x86",
        "mica.backend.llvm",
    ):
        importlib.import_module(name)
    from mica.runtime.executable import is_emulated
    from mica.runtime.workspace import OutOfAddressSpace, process_workspace

    process_workspace()
    if is_emulated():
        _require("unicorn")
        from mica.runtime.emulation import EmulatedCode

        EmulatedCode(b"\0")
    mmap.mmap(-1, _SPARE_BYTES).close()
    return OutOfAddressSpace


def _require(package: str) -> None:
    least = LEAST_VERSIONS[package]
    try:
        found = getattr(importlib.import_module(package), "__version__", "0")
    except ModuleNotFoundError:
        raise ImportError(f"{package} is missing; try: pip install '{package}>={least}'") from None
    if _numbers(found) < _numbers(least):
        raise ImportError(f"{package} {found} is too old; try: pip install '{package}>={least}'")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)]


if __name__ == "__main__":
    serve(_load)
