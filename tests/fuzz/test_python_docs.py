"""The examples in docs/python.md run, and the page covers the whole interface."""

import re
import runpy
import typing
from dataclasses import is_dataclass
from pathlib import Path

import pytest

import fuzz.api

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_the_page_has_examples_and_names_everything_public():
    assert EXAMPLES
    assert [name for name in fuzz.api.__all__ if not re.search(rf"\b{name}\b", PAGE)] == []


@pytest.mark.parametrize("example", EXAMPLES, ids=range(1, len(EXAMPLES) + 1))
def test_an_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(example, encoding="utf-8")
    runpy.run_path("example.py", run_name="example")


def types_in(hint):
    """The project's classes in a type hint, and those in their fields. A `Subject` comes ready-made."""
    if isinstance(hint, type) and hint.__module__.partition(".")[0] in ("fuzz", "mica"):
        yield hint
    has_fields = is_dataclass(hint) and hint is not fuzz.api.Subject
    for part in typing.get_type_hints(hint).values() if has_fields else typing.get_args(hint):
        yield from types_in(part)


def test_every_type_that_a_documented_hook_takes_or_returns_is_exported():
    optional = re.findall(r"^\| `(\w+)\(", PAGE.partition("### Optional hooks")[2], re.MULTILINE)
    hooks = [getattr(fuzz.api.Target, name) for name in (*optional, *fuzz.api.Target.__abstractmethods__)]
    needed = {
        each for hook in hooks for hint in typing.get_type_hints(hook).values() for each in types_in(hint)
    }
    assert fuzz.api.Attachment in needed
    assert needed - {getattr(fuzz.api, name) for name in fuzz.api.__all__} == set()
