"""The bugs found in other compilers: each case still shows its bug, in the version that it is marked for."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import find_cases, read_case
from fuzz.errors import SetupError
from fuzz.judge.judge import Judge
from fuzz.targets.external.description import read_description
from fuzz.targets.external.specs import TargetSpec
from fuzz.targets.external.target import ExternalTarget

ROOT = Path(__file__).parents[3]
CASES = find_cases([ROOT / "corpus" / "found"])
UNSTEADY = ROOT / "corpus" / "found" / "llvm-stale-dominator-tree.mica"
"""It shows only if the allocator reuses an address, so its mark names no signature, and it may pass."""


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_has_its_report_and_is_listed(path):
    assert read_case(path).known[0].version in path.with_suffix(".md").read_text()
    assert f"(../corpus/found/{path.stem}.md)" in (ROOT / "docs" / "found.md").read_text()


@pytest.fixture(scope="module")
def judge_for():
    """Opens each target once, and only if it has the version that a case is marked for."""
    with ExitStack() as opened:
        open_judge = cache(lambda target: opened.enter_context(Judge([target])))

        def judge_for(name, version):
            example = ROOT / "docs" / "examples" / f"{name}.toml"
            target = str(example) if example.exists() else name
            # A cross-compiler's version begins with the name of its binary.
            target += f"={version.split()[0]}" * version.split()[0].endswith("-gcc")
            try:
                # Only the opened target knows which of the installed versions of opt it takes.
                spec = name != "opt" and TargetSpec.parse(target)
                found = (
                    ExternalTarget(read_description(spec)) if spec else open_judge(target).targets[name]
                ).version
            except SetupError as error:
                if "it is not on PATH" not in str(error):
                    raise
                pytest.skip(str(error))
            if found != version:
                pytest.skip(f"it is marked for {version}")
            return open_judge(target)

        yield judge_for


@pytest.mark.parametrize("path", [path for path in CASES if path != UNSTEADY], ids=lambda path: path.stem)
def test_a_case_fails_as_it_is_marked(path, judge_for):
    (known,) = read_case(path).known
    (name,) = {signature.target for signature in known.signatures}
    result = check_case(path, judge_for(name, known.version))
    assert result.status is Status.KNOWN, result.problems
