"""`--against` for Mica: an old revision or checkout beside today's compiler."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from fuzz.checkout.build import ROOT
from fuzz.corpus.files import read_case

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

DOUBLE_NEGATION = "function f(a: int32): int32; begin result := not not a end;\nbegin writeln(f(3)) end.\n"
WITHOUT_DOUBLE_NEGATION = ("mica/opt/identities.py", "if opcode is NOT or (", "if (")


def git(folder, command):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    done = subprocess.run(["git", *identity, *command.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def edit(folder, path, old, new):
    text = (folder / path).read_text()
    assert old in text
    (folder / path).write_text(text.replace(old, new))


@pytest.fixture(autouse=True)
def short_walks(tmp_path):
    (tmp_path / "short.toml").write_text("variations = 4\n")


@pytest.fixture
def checkout(tmp_path):
    """The commands of `mica_fuzz` run this copy of the project."""
    for package in ("fuzz", "mica"):
        shutil.copytree(ROOT / package, tmp_path / package)
    (tmp_path / ".gitignore").write_text("__pycache__\nout\ncorpus\n")
    (tmp_path / "case.mica").write_text(DOUBLE_NEGATION)
    for command in ("init -q", "add .", "commit -qm start"):
        git(tmp_path, command)
    return tmp_path


@pytest.fixture
def other(tmp_path):
    """Another checkout, beside the project that the tests run."""
    shutil.copytree(ROOT / "mica", tmp_path / "other/mica", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "case.mica").write_text(DOUBLE_NEGATION)
    return tmp_path / "other"


def campaign(mica_fuzz, old, status):
    options = (
        "--from=case.mica",
        "--profile=short.toml",
        "--count=3",
        "--seed=1",
        "-j1",
        "--out=out",
        "--json",
    )
    done = mica_fuzz("run", "--against", old, *options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_a_loss_in_uncommitted_edits_fails_the_corpus_until_it_is_accepted(checkout, mica_fuzz):
    edit(checkout, *WITHOUT_DOUBLE_NEGATION)
    before = git(checkout, "status --porcelain"), git(checkout, "diff")
    finding = campaign(mica_fuzz, "HEAD", 1)["findings"][0]
    assert (git(checkout, "status --porcelain"), git(checkout, "diff")) == before
    assert (finding["kind"], finding["pass"], finding["stage"]) == ("worse code", "fold", "corpus case")
    # The given case fails first. A shrunk variation of it joins the corpus, with the old build's limits.
    report, case = Path(finding["report"]).read_text(), Path(finding["cases"][-1])
    assert "from the old build, mica at commit" in report and "from this build" in report
    assert read_case(case).minimums["mica"]["O1"]["constants_folded"] == 1

    assert mica_fuzz("check", case).returncode == 1
    assert "record it with --lower" in mica_fuzz("record", case).stdout
    marked = shutil.copy(case, checkout / "marked.mica")
    assert mica_fuzz("known", marked, "--reason=later").returncode == 0
    assert mica_fuzz("check", marked, "--against=HEAD").returncode == 0
    accepted = shutil.copy(case, checkout / "corpus/accepted.mica")
    lowered = mica_fuzz("record", accepted, "--lower").stdout
    assert "lowered constants_folded" in lowered and "raised the maximum of operations" in lowered
    assert mica_fuzz("check", accepted).returncode == 0
    git(checkout, "checkout -q mica")
    assert mica_fuzz("check", case).returncode == 0


def test_a_gain_is_listed_and_fails_nothing(other, mica_fuzz):
    edit(other, *WITHOUT_DOUBLE_NEGATION)
    files = sorted(other.rglob("*"))
    summary = campaign(mica_fuzz, "other", 0)
    assert sorted(other.rglob("*")) == files
    assert (summary["findings"], summary["failing"]) == ([], 0)
    assert {(gain["kind"], gain["pass"]) for gain in summary["gains"]} == {("better code", "fold")}
    assert "Gains over the old build" in (other.parent / "out/index.html").read_text()
    assert not (other.parent / "corpus").exists()
    refused = mica_fuzz("run", "--from=case.mica", "--count=8", "--out=out")
    assert refused.returncode == 2 and "--against" in refused.stderr


def test_work_that_moves_to_another_pass_is_no_finding(checkout, mica_fuzz):
    edit(checkout, "mica/opt/pipeline.py", '("ssa", ', '("ssa", "dce", ')
    moved = "var g: int32;\nprocedure p(a: int32); var k: int32; begin\nk := g;\n"
    (checkout / "case.mica").write_text(
        f"{moved}if a > 1 then\nwriteln(g)\nelse\nwriteln(-g) end;\nbegin end."
    )
    assert mica_fuzz("check", "case.mica", "--against=HEAD").returncode == 0


def test_longer_machine_code_from_the_same_ir_is_blamed_on_the_backend(checkout, mica_fuzz):
    edit(
        checkout,
        "mica/backend/x86/compiler.py",
        "        emit_function(",
        "        emit_support(context.code, entries[main])\n        emit_function(",
    )
    done = mica_fuzz("check", "case.mica", "--against=HEAD")
    assert done.returncode == 1 and "worse code in x86 backend (machine_instructions)" in done.stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("mica/opt/fold.py", "def run(", "def run(("), "does not load"),
        (
            ("mica/opt/fold.py", "    known: dict[Value, Value] = {}", "    1 / 0"),
            "fails on the simplest program",
        ),
    ],
)
def test_an_old_build_that_does_not_work_is_an_error(other, mica_fuzz, change, message):
    edit(other, *change)
    done = mica_fuzz("run", "--against=other")
    assert done.returncode == 2 and message in done.stderr
    assert not (other.parent / "campaigns").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--against=nowhere"], "'nowhere' is no folder that holds"),
        (["--against="], "is empty"),
        (["--against=HEAD", "--target=llvm"], "cannot compare llvm"),
        (["--against=HEAD", "--target=llvm", "--target=mica"], "only one --target"),
    ],
)
def test_a_wrong_old_build_is_refused(mica_fuzz, arguments, message):
    done = mica_fuzz("run", *arguments)
    assert done.returncode == 2 and message in done.stderr
