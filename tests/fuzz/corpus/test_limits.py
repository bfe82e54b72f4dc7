"""Maximums and waivers in a record, and the reports of `check --out`."""

import json
import shutil
from dataclasses import replace

import pytest

from fuzz.corpus.case import Case
from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import read_case, write_case
from fuzz.corpus.record import record_case
from fuzz.judge.judge import Judge

TWO_LOADS = "var g, h: int32;\nbegin\n  writeln(g, h)\nend.\n"
COMMUTED = "var a, b: int32;\nbegin\n  read(a, b);\n  writeln(a * b);\n  writeln(b * a)\nend.\n"


def with_maximum(folder, level="O2", **maximums):
    write_case(folder / "case.mica", Case(TWO_LOADS, maximums={"mica": {level: maximums}}))
    return folder / "case.mica"


def test_a_maximum_fails_until_it_is_raised(tmp_path, clean_judge):
    path = with_maximum(tmp_path, loads=1)
    assert "// format = 2" in path.read_text()
    assert "loads is 2, above its recorded maximum of 1" in check_case(path, clean_judge).problems[0]
    assert record_case(path, clean_judge).status is Status.FAILED
    assert record_case(path, clean_judge, lower=True).notes == [
        "raised the maximum of loads at mica O2 from 1 to 2"
    ]
    assert check_case(path, clean_judge).status is Status.PASSED


def test_record_tightens_the_maximums_that_a_case_has_and_adds_none(tmp_path, clean_judge):
    path = with_maximum(tmp_path, loads=9, checks=9)
    record_case(path, clean_judge)
    assert read_case(path).maximums == {"mica": {"O2": {"loads": 2, "checks": 0}}}


@pytest.mark.parametrize(
    ("level", "maximums", "message"),
    [
        ("O2", {"lods": 1}, "no measure 'lods'"),
        ("O9", {"loads": 1}, "no level"),
        ("O2", {"loads": -1}, "negative"),
    ],
)
def test_a_maximum_that_could_never_fail_is_refused(tmp_path, clean_judge, level, maximums, message):
    result = check_case(with_maximum(tmp_path, level, **maximums), clean_judge)
    assert result.status is Status.INVALID and message in result.problems[0]


def test_record_lower_waives_a_broken_rule_until_it_holds_again(tmp_path, clean_judge):
    path = tmp_path / "case.mica"
    path.write_text(COMMUTED)
    with Judge(faults=["commuted-twin-missed"]) as faulty:
        assert record_case(path, faulty).status is Status.FAILED
        assert record_case(path, faulty, lower=True).notes == [
            "waived the derived minimums of redundancies_numbered"
        ]
        assert check_case(path, faulty).status is Status.PASSED
        write_case(tmp_path / "other.mica", replace(read_case(path), waived=("loads_forwarded",)))
        assert check_case(tmp_path / "other.mica", faulty).status is Status.FAILED
    record_case(path, clean_judge)
    assert read_case(path).waived == ()


def test_a_rule_is_waived_for_a_whole_campaign(tmp_path, mica_fuzz):
    (tmp_path / "case.mica").write_text(COMMUTED)
    (tmp_path / "short.toml").write_text("variations = 8\n")
    run = (
        "run",
        "--profile=short.toml",
        "--from=case.mica",
        "--count=2",
        "-j1",
        "--seed=1",
        "--fault=commuted-twin-missed",
        "--json",
    )
    summary = json.loads(mica_fuzz(*run, "--waive=redundancies_numbered").stdout)
    assert (summary["waived"], summary["findings"]) == (["redundancies_numbered"], [])
    assert mica_fuzz(*run, "--shrink-time=0.1s").returncode == 1


def test_check_writes_a_report_for_each_failing_case(tmp_path, mica_fuzz):
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "case.mica").write_text(COMMUTED)
    (tmp_path / "one/passes.mica").write_text(TWO_LOADS)
    done = mica_fuzz(
        "check", "one", "two", "--fault=commuted-twin-missed", "--input=3 4", "--out=reports", "--json"
    )
    assert [case["report"] for case in json.loads(done.stdout)["cases"]] == [
        "reports/case.md",
        None,
        "reports/case.2.md",
    ]
    assert "mica-fuzz check case.2.mica '--input=3 4' --fault" in (tmp_path / "reports/case.2.md").read_text()


@pytest.mark.skipif(not shutil.which("tcc"), reason="tcc is not installed")
def test_the_source_of_a_finding_is_saved_beside_its_report(tmp_path, mica_fuzz):
    (tmp_path / "case.mica").write_text("begin writeln(12345) end.")
    (tmp_path / "cc").write_text('#!/bin/sh\n[ -f case.c ] && sed -i s/12345/12346/ case.c\nexec tcc "$@"\n')
    (tmp_path / "cc").chmod(0o755)
    assert mica_fuzz("check", "case.mica", "--target=tcc=./cc", "--out=.").returncode == 1
    assert "12345" in (tmp_path / "case.c").read_text() and "`case.c`" in (tmp_path / "case.md").read_text()
    assert (
        "case.md is from an earlier check"
        in mica_fuzz("check", "case.mica", "--target=tcc", "--out=.").stdout
    )
    (tmp_path / "case.md").unlink()
    assert "would overwrite case.c" in mica_fuzz("check", "case.mica", "--target=tcc=./cc", "--out=.").stderr
    refused = mica_fuzz("check", "case.c")
    assert refused.returncode == 2 and "takes a Mica program" in refused.stderr and "C-Vise" in refused.stderr
