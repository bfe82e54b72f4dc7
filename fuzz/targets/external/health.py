"""Checks, as a campaign goes on, that the compiler is still the one that passed the start-up proof."""

import time
from collections.abc import Sequence

from fuzz.emit import emit
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.targets.base import Abort, CellResult
from fuzz.targets.external.installation import changed
from fuzz.targets.external.results import is_right, result_of
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.proof import TRIES, known_program

_RECHECK_SECONDS = 10.0


class Health:
    """The files' time stamps are checked every time. The slower checks see through wrappers and drivers.

    The version is asked for every few seconds. The known program is built again before a failure is
    believed, unless a failure like it was believed within those seconds, as happens while shrinking.
    """

    def __init__(self, toolchain: Toolchain, version: str) -> None:
        self.is_proven = False
        """Until the start-up proof has passed, there is nothing to compare with."""
        self._toolchain, self._version = toolchain, version
        self._checked = time.monotonic()
        self._believed: set[tuple[Kind, str]] = set()

    def check(self, failed: Sequence[CellResult], *, thorough: bool = False) -> None:
        """Call it after building, with the results that are wrong. Raises `SetupError`."""
        if not self.is_proven:
            return
        self._toolchain.installation.require_unchanged()
        if thorough or time.monotonic() - self._checked > _RECHECK_SECONDS:
            self._believed.clear()
            self._require_same_version()
        for result in failed:
            if (symptom := _symptom(result)) not in self._believed:
                self._require_same_version()
                self._require_working(result)
                self._believed.add(symptom)

    def _require_same_version(self) -> None:
        name = self._toolchain.description.name
        try:
            version = self._toolchain.version()
        except SetupError as error:
            raise changed(name, str(error)) from None
        if version != self._version:
            raise changed(name, f"its version was '{self._version}', and is now '{version}'")
        self._checked = time.monotonic()

    def _require_working(self, failed: CellResult) -> None:
        description, cell = self._toolchain.description, failed.cell
        known = known_program(description.omit)
        source = emit(known, description.emitter)
        for _ in range(TRIES):
            result = result_of(known, cell, self._toolchain.attempt(source, cell.level))
            if is_right(known, result):
                return
        abort = _abort(result)
        reason = abort.message if abort else "it gives the wrong output"
        raise changed(
            description.name, f"it now fails on the known program that it passed at first: {reason}"
        )


def _abort(result: CellResult) -> Abort | None:
    return result.abort or next((run for run in result.runs.values() if isinstance(run, Abort)), None)


def _symptom(result: CellResult) -> tuple[Kind, str]:
    abort = _abort(result)
    return (abort.kind, abort.detail or abort.message) if abort else (Kind.WRONG_OUTPUT, "")
