"""The files for CI follow the rules of the systems that run them, which no local run would show."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_arm64_is_asked_for_no_package_that_debian_12_lacks_there():
    lines = (ROOT / ".ci/install").read_text().splitlines()
    asking = [line for line in lines if re.search(r"packages\+?=\(.*\b(pcc|chibicc)\b", line)]
    assert asking and all(line.startswith('[ "$(uname -m)" = aarch64 ] || ') for line in asking)


def test_the_label_that_accepts_worse_code_is_read_by_the_step():
    """On a job, `continue-on-error` lets the workflow pass but leaves the job's own check red."""
    workflow = (ROOT / ".github/workflows/tests.yml").read_text()
    (step,) = [each for each in workflow.split("\n      - ") if "continue-on-error" in each]
    assert "mica-fuzz run --against" in step and "\n        continue-on-error: " in step
