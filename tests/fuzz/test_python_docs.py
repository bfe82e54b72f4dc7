"""The examples in docs/python.md run, and the page covers the whole interface."""

import re
import runpy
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
