"""Triage of Mica's own failures, with faults that break most programs."""

import json

from fuzz.api import load
from fuzz.corpus.check import Status, check_case
from fuzz.judge.judge import Judge


def summary_of(mica_fuzz, profile, count, *faults):
    options = [profile, "--seed=1", f"--count={count}", "--jobs=1", "--out=night", "--json"]
    done = mica_fuzz("run", *(f"--fault={fault}" for fault in faults), *options)
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout)


def test_a_dropped_pass_is_one_finding_whichever_counters_it_upsets(mica_fuzz, aimed, tmp_path):
    summary = summary_of(mica_fuzz, aimed("duplicates"), 10, "pass-dropped-on-one-backend")
    (finding,) = summary["findings"]
    assert finding["pass"] == "gvn"
    assert finding["count"] == summary["failing"] > 3
    assert "+++ after gvn" in (tmp_path / finding["report"]).read_text()


def test_a_disagreement_shows_the_ir_of_both_cells():
    subject = load("var a: int32; begin read(a); write(a div 3, a div 3) end.", ["7"])
    with Judge(faults=["pass-dropped-on-one-backend"]) as judge:
        (failure,) = judge.check(subject)
        assert judge.attachments(subject, failure)[-1].text.startswith("--- x86-O2\n+++ llvm-O2\n")


def test_two_faults_at_once_each_get_a_case(mica_fuzz, aimed, tmp_path):
    faults = "reuse-without-dominance", "divisor-in-rdx"
    summary = summary_of(mica_fuzz, aimed("kernels", size=30), 8, *faults)
    cases = [tmp_path / finding["case"] for finding in summary["findings"]]
    for fault in faults:
        with Judge(faults=[fault]) as judge:
            assert any(check_case(case, judge).status is Status.FAILED for case in cases), fault
