"""The bugs found in other compilers: each case still shows its bug, in the version that it is marked for."""

from pathlib import Path

import pytest

from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import find_cases, read_case
from fuzz.errors import SetupError
from fuzz.judge.judge import Judge

ROOT = Path(__file__).parents[3]
CASES = find_cases([ROOT / "corpus" / "found"])
UNSTEADY = ROOT / "corpus" / "found" / "llvm-stale-dominator-tree.mica"
"""It shows only if the allocator reuses an address, so its mark names no signature, and it may pass."""


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_has_its_report_and_is_listed(path):
    assert read_case(path).known[0].version in path.with_suffix(".md").read_text()
    assert f"(../corpus/found/{path.stem}.md)" in (ROOT / "docs" / "found.md").read_text()


@pytest.mark.parametrize("path", [path for path in CASES if path != UNSTEADY], ids=lambda path: path.stem)
def test_a_case_fails_as_it_is_marked(path):
    (known,) = read_case(path).known
    (name,) = {signature.target for signature in known.signatures}
    example = ROOT / "docs" / "examples" / f"{name}.toml"
    try:
        judge = Judge([str(example) if example.exists() else name])
    except SetupError as error:
        if "it is not on PATH" not in str(error):
            raise
        pytest.skip(str(error))
    with judge:
        result = check_case(path, judge)
        if judge.targets[name].version == known.version:
            assert result.status is Status.KNOWN, result.problems
        else:
            # Another version may have mended the bug, but must not show it in a way that nobody has seen.
            assert {failure.signature for failure in result.failures} <= set(known.signatures)
