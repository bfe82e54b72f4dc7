"""Collects each `.mica` case as a test of its own, in any repository where mica-fuzz is installed.

Pytest loads this for every run, so it imports the harness only once it has a case to check.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from fuzz.errors import SetupError

if TYPE_CHECKING:
    from fuzz.judge.judge import Judge

_JUDGE: pytest.StashKey[Judge] = pytest.StashKey()


class KnownFailurePasses(UserWarning):
    """Make it an error with `-W error::fuzz.pytest_plugin.KnownFailurePasses`."""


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
    """A campaign's folder holds copies of cases, which are output and not tests."""
    return (collection_path / "journal.sqlite").is_file() or None


class CaseFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        yield CaseItem.from_parent(self, name=self.path.stem)


class CaseItem(pytest.Item):
    def runtest(self) -> None:
        from fuzz.corpus.check import Status, check_case

        result = check_case(self.path, _judge(self.config))
        match result.status:
            case Status.FAILED | Status.INVALID:
                pytest.fail("\n".join(result.problems), pytrace=False)
            case Status.KNOWN:
                pytest.xfail(result.notes[0])
            case Status.FIXED:
                warnings.warn(KnownFailurePasses(f"{self.path.name}: {result.notes[-1]}"), stacklevel=1)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return (
            str(excinfo.value)
            if isinstance(excinfo.value, SetupError)
            else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _judge(config: pytest.Config) -> Judge:
    """One for each pytest process."""
    from fuzz.judge.judge import Judge

    if _JUDGE not in config.stash:
        targets = config.getoption("mica_target") or config.getini("mica_targets") or ["mica"]
        config.stash[_JUDGE] = judge = Judge(targets, config.getoption("mica_fault"))
        config.add_cleanup(judge.close)
    return config.stash[_JUDGE]
