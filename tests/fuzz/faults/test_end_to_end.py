"""Proof that a campaign can fail: a planted fault is found, shrunk, written to a corpus and replayed.

Each profile aims at its fault. The README's example, in tests/test_docs.py, uses the default profile.
"""

import json
from pathlib import Path

import pytest

from fuzz.corpus.files import read_case
from fuzz.failure import Kind


@pytest.mark.parametrize(
    ("fault", "kind", "features"),
    [
        ("unused-volatile-read-deleted", Kind.WRONG_OUTPUT, ["volatile"]),
        ("dead-division-loses-trap", Kind.WRONG_TRAP, ["division", "traps"]),
        ("divisor-in-rdx", Kind.COMPILER_CRASH, ["division"]),
        ("constant-divisor-unchecked", Kind.RUN_CRASH, ["division", "traps"]),
        ("reuse-without-dominance", Kind.INVALID_IR, ["duplicates"]),
        ("widening-creeps", Kind.HANG, ["kernels"]),
        ("pass-dropped-on-one-backend", Kind.COUNTERS_DISAGREE, ["duplicates"]),
        ("commuted-twin-missed", Kind.BELOW_MINIMUM, ["duplicates"]),
    ],
)
def test_a_fault_is_found_shrunk_kept_and_replayed(mica_fuzz, aimed, tmp_path, fault, kind, features):
    # Mica's routines for the bit built-ins have falling loop variables, which the hang needs.
    profile = aimed(*features, size=4, bit_built_ins=500) if kind is Kind.HANG else aimed(*features)
    options = ["--seed=1", "--count=300", "--jobs=1", "--fail-fast", "--out=night", "--json"]
    done = mica_fuzz("run", "--fault", fault, profile, *options)
    assert done.returncode == 1, done.stderr
    findings = {finding["kind"]: finding for finding in json.loads(done.stdout)["findings"]}
    finding = findings[kind]
    assert finding["tokens"] <= 120

    case = tmp_path / finding["case"]
    assert case.parent == tmp_path / "night" / "corpus"
    assert not (tmp_path / "corpus").exists()
    assert read_case(case).faults == (fault,)
    assert read_case(case).text in Path(tmp_path, finding["report"]).read_text(encoding="utf-8")

    replayed = mica_fuzz("check", case, "--fault", fault)
    assert (replayed.returncode, kind in replayed.stdout) == (1, True)
    assert mica_fuzz("check", case).returncode == 0
