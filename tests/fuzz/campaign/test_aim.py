"""`run --from` and `run --focus`, and the screening of extra programs."""

import json
import shutil
import subprocess

import pytest

from fuzz.api import load
from fuzz.campaign.focus.examples import needed_before, stretch_of
from fuzz.checkout.build import ROOT
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.subject import Source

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


def test_variations_are_valid_differ_and_get_new_inputs():
    profile = Profile(bases=(Source(NEAR_MISS, ("1 2",)),))
    samples = [generate(seed, profile) for seed in range(40)]
    assert len({sample.text for sample in samples}) >= 28
    for sample in samples:
        assert load(sample.text, sample.inputs).outcomes == sample.outcomes and sample.conclusive
    assert sum(len(sample.inputs) > 12 for sample in samples) >= 30


def test_from_finds_a_bug_beside_a_case_that_passes(mica_fuzz, tmp_path):
    (tmp_path / "near.mica").write_text(NEAR_MISS)
    fault = "--fault=cancelled-sum-loses-check"
    assert mica_fuzz("check", "near.mica", "--input=2147483647 1", fault).returncode == 0
    run = ("run", "--from", "near.mica", fault, "--count=400", "--fail-fast", "--seed=1", "-j1", "--json")
    found = summary(mica_fuzz(*run), 1)
    assert found["findings"][0]["pass"] == "fold" and found["variations"] == found["programs"]


def test_from_resumes_and_shards_and_knows_its_cases(mica_fuzz, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.mica").write_text(NEAR_MISS.replace("- 1", f"* {name}"))
    run = ("run", "--from", "a.mica", "b.mica", "--seed=1", "-j1", "--json")
    mica_fuzz(*run, "--count=3", "--out=whole")
    whole = summary(mica_fuzz(*run, "--count=6", "--out=whole"), 0)
    for shard in "12":
        mica_fuzz(*run, "--count=6", f"--shard={shard}/2", f"--out={shard}")
    merged = summary(mica_fuzz("merge", "1", "2", "--out=merged", "--json"), 0)
    assert (whole["resumed"], whole["tokens"], whole["runs"]) == (3, merged["tokens"], merged["runs"])
    (tmp_path / "b.mica").write_text(NEAR_MISS)
    assert "variations of" in mica_fuzz(*run, "--count=9", "--out=whole").stderr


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
def test_focus_varies_what_reaches_an_edit_and_names_what_nothing_reached(checkout, mica_fuzz):
    assert "nothing to aim at" in mica_fuzz("run", "--focus=HEAD").stderr
    assert "no revision 'nowhere'" in mica_fuzz("run", "--focus=nowhere").stderr
    file = checkout / "mica/opt/fold.py"
    file.write_text(file.read_text().replace("    operands = instruction.operands\n", FOLD))
    never = 1 + file.read_text().splitlines().index('            raise AssertionError("never")')
    run = ("run", "--focus=HEAD", "--seed=1", "--size=8", "--json")
    whole = summary(mica_fuzz(*run, "--count=14", "-j2"), 0)
    assert whole["unreached_lines"] == [f"mica/opt/fold.py:{line}" for line in (never, never + 2)]
    assert any(f"mica/opt/fold.py:{never}, " in warning for warning in whole["warnings"])
    assert whole["variations"] >= 3
    mica_fuzz(*run, "--count=9", "-j1", "--out=resumed")
    resumed = summary(mica_fuzz(*run, "--count=14", "-j1", "--out=resumed"), 0)
    assert [resumed[key] == whole[key] for key in ("tokens", "variations", "changed_lines")] == [True] * 3


def test_a_stretch_learns_only_from_stretches_that_can_be_done():
    for position in range(3000):
        stretch = stretch_of(position)
        assert position in stretch and stretch_of(stretch.start) == stretch == stretch_of(stretch.stop - 1)
        assert position // 2 - 4 <= needed_before(position) <= max(0, stretch.start - 4)


def test_screened_programs_are_counted_apart(mica_fuzz, tmp_path):
    (tmp_path / "three.toml").write_text("screened = 3\nsize = 10\n")
    done = summary(mica_fuzz("run", "--profile=three.toml", "--count=3", "--seed=1", "-j1", "--json"), 0)
    assert (done["programs"], done["screened"]["programs"]) == (3, 9) and 24 <= done["cells"] <= 27
    assert 0 <= done["two_operator_share"] < done["screened"]["two_operator_share"] < 1 and done["claims"]
