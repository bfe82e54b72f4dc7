"""What each release stored still opens whole, and the examples in its manual still run.

The folder named for a release holds the campaigns, summaries, cases and IR that it wrote, and other files
that it accepted. Release 0.1.0 is commit 817485e, and 0.2.0 is 1d49a05. Never regenerate or edit those files.
"""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzz.api import generate
from fuzz.cli import report
from fuzz.corpus.files import read_case, write_case
from fuzz.faults.catalog import find_fault
from fuzz.generate.profile_file import load_profile
from fuzz.targets.external.description import built_in_descriptions, read_description
from mica.ir.parser import parse_module
from mica.ir.printer import print_module

HERE = Path(__file__).parent
RELEASES = ("0.1.0", "0.2.0")
every_release = pytest.mark.parametrize("release", RELEASES)
needs_tcc = pytest.mark.skipif(not shutil.which("tcc"), reason="tcc is not installed")


def places(pattern):
    return sorted(str(path.relative_to(HERE)) for path in HERE.glob(pattern))


@pytest.fixture
def stored(tmp_path):
    """Copies a release's files into the folder in which `mica_fuzz` runs."""
    return lambda release: shutil.copytree(HERE / release, tmp_path, dirs_exist_ok=True)


def read_json(path):
    return json.loads(path.read_text())


def assert_holds(now, then, key=""):
    """Everything in a released summary is still there, but for the folder's place and productions' names."""
    if key == "productions":
        assert set(now.values()) == set(then.values())
        assert all(now[name] == then[name] for name in now.keys() & then.keys())
    elif isinstance(then, dict):
        for name in then.keys() - {"out", "case"}:
            assert_holds(now[name], then[name], name)
    elif isinstance(then, list):
        assert len(now) == len(then), key
        for new, old in zip(now, then, strict=True):
            assert_holds(new, old, key)
    elif key in ("report", "files"):
        assert Path(now).name == Path(then).name and Path(now).is_file()
    elif key == "warnings":
        assert now.startswith(then.partition(";")[0].partition(", and")[0])
    else:
        assert now == then, key


@pytest.mark.parametrize("journal", places("*/*/journal.sqlite"))
def test_a_campaign_reports_what_it_did_then(journal, stored):
    release, name, file = Path(journal).parts
    folder = stored(release) / name
    done = CliRunner().invoke(report.command, [str(folder), "--json"], catch_exceptions=False)
    assert_holds(json.loads(done.stdout), read_json(folder / "summary.json"))
    assert f"mica-fuzz {release}" in (folder / "index.html").read_text()
    assert (folder / file).read_bytes() == (HERE / journal).read_bytes()


@pytest.mark.parametrize(
    ("release", "fault", "evidence"),
    [
        ("0.1.0", "subtraction-commutes", "What lvn did to the IR"),
        ("0.2.0", "divisor-in-rdx", "InvalidAllocation"),
    ],
)
def test_shards_merge_with_their_findings_whole(release, fault, evidence, stored, mica_fuzz):
    folder = stored(release)
    done = mica_fuzz("merge", "shard-1", "shard-2", "--out=night", "--corpus=collected", "--json")
    assert done.returncode == 1
    then = read_json(folder / "merged.json")
    assert_holds(json.loads(done.stdout), then)
    assert_holds(json.loads(mica_fuzz("report", "night", "--json").stdout), then)
    (page,) = (folder / "night/findings").glob("*.md")
    assert evidence in page.read_text()
    assert mica_fuzz("check", "collected", f"--fault={fault}").returncode == 1


@every_release
@pytest.mark.parametrize("name", ["finished", "unfinished"])
def test_a_campaign_serves_as_a_baseline(release, name, stored, mica_fuzz):
    folder = stored(release)
    done = mica_fuzz("run", "--count=1", "--seed=1", "--size=5", "-j1", "--baseline", name, "--json")
    before = {rate["counter"]: rate["share_before"] for rate in json.loads(done.stdout)["baseline"]}
    assert before == read_json(folder / name / "summary.json")["counter_shares"]


@every_release
def test_an_unfinished_campaign_is_refused_a_resume_and_loses_nothing(release, stored, mica_fuzz):
    folder, journal = stored(release), "unfinished/journal.sqlite"
    done = mica_fuzz("run", "--count=100000", "--seed=2", "--size=20", "--out=unfinished")
    assert done.returncode == 2 and f"it has version {release}, not" in done.stderr
    assert (folder / journal).read_bytes() == (HERE / release / journal).read_bytes()


@pytest.mark.parametrize(
    ("release", "targets", "known"),
    [
        ("0.1.0", [], {"known"}),
        pytest.param("0.2.0", ["mycc.toml"], {"flags", "neighbours", "two-marks"}, marks=needs_tcc),
    ],
)
def test_cases_pass_or_fail_as_they_are_marked(release, targets, known, stored, mica_fuzz):
    names = [path.stem for path in (stored(release) / "cases").iterdir()]
    options = [f"--target={each}" for each in ("mica", *targets)]
    done = mica_fuzz("check", "cases", *options, "--fault=subtraction-commutes", "--json")
    statuses = {Path(case["path"]).stem: case["status"] for case in json.loads(done.stdout)["cases"]}
    assert statuses == {name: "known" if name in known else "passed" for name in names}


@pytest.mark.parametrize("place", places("*/cases/*.mica"))
def test_a_case_is_written_back_as_it_was_read(place, tmp_path):
    write_case(tmp_path / "copy.mica", read_case(HERE / place))
    # The spelling `plain` is the default now. A case that had no other may need only format 1.
    ignored = re.compile(r'^// (format = \d|spelling = \["plain"\])\n|"plain", ', re.MULTILINE)
    now, then = (ignored.sub("", path.read_text()) for path in (tmp_path / "copy.mica", HERE / place))
    assert now == then


@pytest.mark.parametrize(
    ("release", "productions", "feature"), [("0.1.0", 138, "duplicates"), ("0.2.0", 214, "kernels")]
)
def test_a_profile_may_weight_every_production_of_its_release(release, productions, feature):
    path = HERE / release / "profile.toml"
    assert len(re.findall(r"^\w+ = \d+$", path.read_text().partition("[weights]")[2], re.M)) == productions
    assert feature in load_profile(str(path)).always
    assert generate(1, profile=str(path)).conclusive


def test_a_profile_brings_its_idioms():
    names = {idiom.name for idiom in load_profile(str(HERE / "0.2.0/profile.toml")).idioms}
    assert names == {"round_up", "distance", "bump_twice"}


@every_release
def test_features_faults_and_targets_keep_their_names(release, tmp_path):
    names = read_json(HERE / release / "names.json")
    (tmp_path / "none.toml").write_text(f"never = {json.dumps(names['features'])}\n")
    assert len(load_profile(str(tmp_path / "none.toml")).never) == len(names["features"])
    assert [find_fault(name).name for name in names["faults"]] == names["faults"]
    assert {"mica", "llvm", "wasmtime", *built_in_descriptions()} >= set(names["targets"])


@pytest.mark.parametrize(
    ("place", "name"),
    [(f"0.1.0/{name}.toml", name) for name in ("gcc", "fpc", "mycc")]
    + [(f"0.2.0/{name}.toml", name) for name in ("gcc", "go", "mycc")]
    + [("0.2.0/based.toml", "gcc")],
)
def test_a_target_file_loads(place, name):
    assert read_description(HERE / place).name == name


@needs_tcc
@pytest.mark.parametrize(("release", "levels"), [("0.1.0", 2), ("0.2.0", 3)])
def test_a_target_file_drives_a_campaign(release, levels, stored, mica_fuzz):
    stored(release)
    done = mica_fuzz("run", "--target=mycc.toml", "--count=1", "--seed=1", "--size=5", "-j1", "--json")
    summary = json.loads(done.stdout)
    assert done.returncode in (0, 1) and summary["cells"] == levels and summary["runs"]


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_emitter_of_the_manual_still_prints_programs(stored, mica_fuzz):
    stored("0.2.0")
    done = mica_fuzz("check", "cases/flags.mica", "cases/waived.mica", "--target=javascript.toml")
    assert done.returncode == 0 and "2 passed" in done.stdout, done.stdout + done.stderr


@every_release
def test_ir_text_is_read_as_it_was_written(release):
    text = (HERE / release / "module.ir").read_text()
    assert print_module(parse_module(text)).strip() == text.strip()


EXAMPLES = {
    f"{page}-{number}": example
    for page in places("*/python.md")
    for number, example in enumerate(
        re.findall(r"^```python\n(.*?)^```", (HERE / page).read_text(), re.S | re.M)
    )
}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_an_example_of_the_manual_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(example)
    runpy.run_path("example.py", run_name="example")
