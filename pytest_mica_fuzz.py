"""The pytest plugin of mica-fuzz. It collects each `.mica` case as a test of its own.

Pytest loads it in every project, and a project may have its own module named `fuzz` or `mica`. So this
module lies outside those packages and never imports them. A child process checks the cases.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

# The child loads both packages from the folder of this module, whatever else is on its search path.
_CHILD = """
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

for name in "mica", "fuzz":
    spec = PathFinder.find_spec(name, sys.argv[1:])
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])

from fuzz.corpus.pytest_child import serve

serve()
"""


class KnownFailurePasses(UserWarning):
    """A case that is marked as a known failure passes. `-W error::` with this class makes that an error."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mica-fuzz")
    group.addoption(
        "--mica-target", action="append", default=[], help="a target for .mica cases (default: mica)"
    )
    group.addoption(
        "--mica-fault", action="append", default=[], help="a fault to plant in Mica for .mica cases"
    )
    parser.addini("mica_targets", "targets for .mica cases, one a line", type="linelist")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    if file_path.suffix.lower() == ".mica" and not file_path.name.startswith("."):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Leaves out a campaign's folder, whose cases are output and not tests."""
    # Unlike `Path.is_file`, this raises nothing for an unreadable folder.
    return os.path.isfile(collection_path / "journal.sqlite") or None


class CaseFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        yield CaseItem.from_parent(self, name=self.path.stem)


class CaseItem(pytest.Item):
    def runtest(self) -> None:
        if _CHECKER not in self.config.stash:
            self.config.stash[_CHECKER] = _Checker(self.config)
        outcome, message = self.config.stash[_CHECKER].check(self.path)
        match outcome:
            case "fail":
                pytest.fail(message, pytrace=False)
            case "xfail":
                pytest.xfail(message)
            case "skip":
                raise pytest.skip.Exception(message, _use_item_location=True)
            case "warn":
                warnings.warn(KnownFailurePasses(f"{self.path.name}: {message}"), stacklevel=1)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class _Checker:
    """The child process of one pytest process. `fuzz.corpus.pytest_child` describes what the two exchange."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._child: subprocess.Popen[str] | None = None
        config.add_cleanup(self._close)

    def check(self, path: Path) -> tuple[str, str]:
        config = self._config
        request = {
            "path": str(path),
            "targets": config.getoption("mica_target") or config.getini("mica_targets") or ["mica"],
            "faults": config.getoption("mica_fault"),
            "search_path": list(map(str, sys.path)),
        }
        command = [sys.executable, "-P", "-c", _CHILD, os.path.dirname(__file__)]
        child = self._child = self._child or subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert child.stdin and child.stdout
        try:
            print(json.dumps(request), file=child.stdin, flush=True)
            outcome, message = json.loads(child.stdout.readline())
        except (OSError, ValueError):
            self._close()
            return "fail", f"the process that checks .mica cases ended with status {child.returncode}"
        except BaseException:
            # After a timeout or Ctrl-C, its answer would be taken for that of the next case.
            child.terminate()
            self._close()
            raise
        return outcome, message

    def _close(self) -> None:
        child, self._child = self._child, None
        if child:
            # Leaving the block closes the child's input, which ends it, and waits for it.
            with suppress(BrokenPipeError), child:
                pass
            child.wait()


_CHECKER: pytest.StashKey[_Checker] = pytest.StashKey()
