"""Campaigns that vary the corpus, `--from` and `--focus`, and the screening of extra programs."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from fuzz.checkout.build import ROOT

NEAR_MISS = "var a, b: int32;\nbegin\n  read(a, b);\n  writeln(a + b - 1)\nend.\n"
FOLD = """    operands = instruction.operands
    if instruction.opcode.name == "xor" and type(operands[1]) is Literal:
        if instruction.type.name == "boolean" and instruction.type.size == 99:
            raise AssertionError("never")
        if operands[1].value == instruction.type.high + 1:
            return operands[0]
"""


def summary(done, status):
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def small(tmp_path):
    """The options of a campaign with small programs, short walks and a corpus of two cases."""
    (tmp_path / "small.toml").write_text("size = 5\nscreened = 0\nvariations = 16\nnever = ['kernels']\n")
    (tmp_path / "corpus").mkdir()
    for name in "ab":
        (tmp_path / "corpus" / f"{name}.mica").write_text(NEAR_MISS.replace("- 1", f"* {name}"))
    return "run", "--profile=small.toml", "--seed=1", "--json"


def work_of(summary):
    keys = ("programs", "tokens", "runs", "claims", "variations", "variation_shares", "unreached_branches")
    return {key: summary[key] for key in (*keys, "changed_lines")}


def test_a_default_campaign_finds_the_hole_beside_an_authors_test(mica_fuzz, tmp_path):
    name = "merged-load-sinks-below-store"
    (tmp_path / "corpus").mkdir()
    test = shutil.copy(ROOT / "corpus" / "authors" / f"{name}.mica", tmp_path / "corpus")
    shutil.copy(ROOT / "corpus" / "explored.txt", tmp_path / "corpus")
    options = ("--corpus=corpus", "--size=3", "--seed=1", "--count=20", "--fail-fast", "--shrink-time=1s")
    found = summary(mica_fuzz("run", f"--fault={name}", *options, "-j1", "--json"), 1)
    finding = found["findings"][0]
    assert (finding["pass"], finding["ancestor"], found["corpus"]["passed"]) == ("phis", test, 1)
    assert f"a variation of {name}.mica" in Path(finding["report"]).read_text()


def test_jobs_resuming_and_shards_test_the_same_variations(mica_fuzz, small, tmp_path):
    whole = summary(mica_fuzz(*small, "--count=4", "-j2", "--out=whole"), 0)
    assert whole["variations"] == whole["screened"]["variations"] > whole["programs"] == 4
    assert 0 < len(whole["unreached_branches"]) < whole["branches"]
    assert whole["unreached_branches"][0].partition(": ")[0] in (tmp_path / "whole/index.html").read_text()
    for shard in "12":
        mica_fuzz(*small, "--count=4", "-j1", f"--shard={shard}/2", f"--out={shard}")
    assert work_of(summary(mica_fuzz("merge", "1", "2", "--out=merged", "--json"), 0)) == work_of(whole)
    mica_fuzz(*small, "--count=1", "-j1", "--out=resumed")
    (tmp_path / "corpus/a.mica").unlink()
    assert work_of(summary(mica_fuzz(*small, "--count=4", "-j1", "--out=resumed"), 0)) == work_of(whole)


def test_from_finds_a_bug_beside_a_case_that_passes(mica_fuzz, tmp_path):
    (tmp_path / "near.mica").write_text(NEAR_MISS)
    fault = "--fault=cancelled-sum-loses-check"
    run = ("run", "--from", "near.mica", fault, "--count=40", "--fail-fast", "--seed=1", "-j1", "--json")
    found = summary(mica_fuzz(*run), 1)
    assert (found["findings"][0]["pass"], found["corpus"]["passed"]) == ("fold", 1)
    assert found["findings"][0]["ancestor"] == str(tmp_path / "near.mica") and not found["productions"]


def test_from_checks_its_cases(mica_fuzz, small, tmp_path):
    shutil.copy(ROOT / "corpus/planted/subtraction-commutes.mica", tmp_path / "failing.mica")
    run = (*small, "--from=failing.mica", "--fault=subtraction-commutes", "--count=1", "--shrink-time=1s")
    assert summary(mica_fuzz(*run, "-j1"), 1)["corpus"]["failed"] == 1


def test_from_resumes_only_with_the_same_programs(mica_fuzz, small, tmp_path):
    run = (*small, "--from=corpus", "-j1", "--out=out")
    assert summary(mica_fuzz(*run, "--count=1"), 0)["corpus"]["passed"] == 2
    (tmp_path / "corpus/b.mica").write_text(NEAR_MISS)
    assert "variations of" in mica_fuzz(*run, "--count=2").stderr


@pytest.mark.skipif(not shutil.which("tcc"), reason="tcc is not installed")
def test_an_outside_compiler_gets_variations_of_what_it_can_build(mica_fuzz, small, tmp_path):
    (tmp_path / "whole.toml").write_text('format = 1\nbase = "tcc"\nomit = ["floats"]\n')
    (tmp_path / "corpus/float.mica").write_text("var a: float64; begin read(a); writeln(a * 2.0) end.")
    run = (*small, "--target=whole.toml", "-j1")
    assert 0 < summary(mica_fuzz(*run, "--count=20"), 0)["variations"] < 12
    chosen = summary(mica_fuzz(*run, "--from=corpus", "--count=6"), 0)
    assert chosen["variations"] == chosen["programs"] == chosen["cells"] == 6
    refused = mica_fuzz(*run, "--from", "corpus/a.mica", "corpus/float.mica", "--count=6")
    assert (
        refused.returncode == 2
        and "float.mica: it is not built by whole, which omits floats" in refused.stderr
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "missing.mica"], "cannot read it"),
        (["--from", "."], "no valid .mica program"),
        (["stray.mica"], "use --from"),
        (["--focus", "HEAD", "--target", "llvm"], "not among those chosen"),
    ],
)
def test_a_wrong_aim_is_refused(arguments, message, mica_fuzz):
    done = mica_fuzz("run", *arguments)
    assert done.returncode == 2 and message in done.stderr


@pytest.fixture
def checkout(tmp_path):
    for package in ("fuzz", "mica"):
        shutil.copytree(ROOT / package, tmp_path / package)
    (tmp_path / ".gitignore").write_text("__pycache__\n")
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm start"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    return tmp_path


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_focus_varies_what_reaches_an_edit_and_names_what_nothing_reached(checkout, mica_fuzz, small):
    assert "nothing to aim at" in mica_fuzz("run", "--focus=HEAD").stderr
    assert "no revision 'nowhere'" in mica_fuzz("run", "--focus=nowhere").stderr
    file = checkout / "mica/opt/fold.py"
    file.write_text(file.read_text().replace("    operands = instruction.operands\n", FOLD))
    never = 1 + file.read_text().splitlines().index('            raise AssertionError("never")')
    (checkout / "corpus/xor.mica").write_text(NEAR_MISS.replace("- 1", "xor 5"))
    done = summary(mica_fuzz(*small, "--focus=HEAD", "--count=2", "-j1"), 0)
    assert done["unreached_lines"] == [f"mica/opt/fold.py:{line}" for line in (never, never + 2)]
    assert any(f"mica/opt/fold.py:{never}, " in warning for warning in done["warnings"])
    assert done["changed_lines"][f"mica/opt/fold.py:{never + 1}"] > done["variations"] / 4 > 2
    unreached = f"mica/opt/fold.py:{never + 1}: never true: operands[1].value == instruction.type.high + 1"
    assert unreached in done["unreached_branches"] and done["branches"] == 10


def test_screened_programs_are_counted_apart(mica_fuzz, tmp_path):
    (tmp_path / "three.toml").write_text("screened = 3\nsize = 10\n")
    done = summary(mica_fuzz("run", "--profile=three.toml", "--count=3", "--seed=1", "-j1", "--json"), 0)
    assert (done["programs"], done["screened"]["programs"]) == (3, 9) and 24 <= done["cells"] <= 27
    assert 0 <= done["two_operator_share"] < done["screened"]["two_operator_share"] < 1 and done["claims"]
