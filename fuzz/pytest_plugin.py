"""The pytest plugin under its name of release 0.1, for `-p` and `-W`. It lives in `pytest_mica_fuzz`."""

from pathlib import Path

import pytest

import pytest_mica_fuzz
from pytest_mica_fuzz import CaseFile, CaseItem, KnownFailurePasses, pytest_addoption, pytest_ignore_collect

__all__ = [
    "CaseFile",
    "CaseItem",
    "KnownFailurePasses",
    "pytest_addoption",
    "pytest_collect_file",
    "pytest_ignore_collect",
]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    """Collects nothing if pytest has also loaded the plugin by itself, so that no case is tested twice."""
    if parent.config.pluginmanager.is_registered(pytest_mica_fuzz):
        return None
    return pytest_mica_fuzz.pytest_collect_file(file_path, parent)
