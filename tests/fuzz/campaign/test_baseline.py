"""Two nights, as a user runs them: the second says what is new, what was seen before and what is gone."""

import json
import shutil

import pytest

TARGET = """format = 1
language = "c"
compile = ["sh", "{here}/cc.sh", "{source}", "{program}"]
"""
BUGS = {"xor": "s/a ^ b/7/", "and": "s/a & b/7/", "or": "s/a | b/7/", "mod": "s/a % b/7/"}


@pytest.fixture
def night(mica_fuzz, tmp_path):
    """Runs a campaign on a compiler that has these bugs. Its corpus has a case for each that is named."""
    if not shutil.which("tcc"):
        pytest.skip("tcc is not installed")
    (tmp_path / "cc.toml").write_text(TARGET)

    def night(out, bugs, cases, *options):
        script = "; ".join(BUGS[each] for each in bugs)
        (tmp_path / "cc.sh").write_text(
            f"""sed -i '{script}' "$1"; exec tcc -w -D_Atomic=volatile "$1" -o "$2" -lm\n"""
        )
        (corpus := tmp_path / f"{out}-corpus").mkdir()
        for name in cases:
            (corpus / f"{name}.mica").write_text(
                f"var a, b: int32; begin a := 12; b := 10; write(a {name} b) end.\n"
            )
        common = ("--target=cc.toml", "--count=1", "--size=1", "--seed=1", "-j1", "--profile=plain.toml")
        return mica_fuzz("run", *common, "--corpus", corpus, "--out", out, *options)

    (tmp_path / "plain.toml").write_text('format = 1\nnever = ["kernels", "nests", "damage"]\n')
    return night


def by_case(findings, key):
    return {each["case"].rpartition("/")[2].removesuffix(".mica"): each[key] for each in findings}


def test_the_second_night_says_what_changed(night, mica_fuzz, tmp_path):
    assert night("one", ["xor", "and", "mod"], ["xor", "and", "mod"]).returncode == 1
    done = night("two", ["or", "xor"], ["xor", "and", "or"], "--baseline=one", "--json")
    summary = json.loads(done.stdout)
    assert done.returncode == 1
    assert summary["verdict"] == "1 new finding, 1 seen before and 2 gone, in 1 program"
    assert by_case(summary["findings"], "since_baseline") == {"or": "new", "xor": "old"}
    assert by_case(summary["gone"], "fate") == {"and": "its case now passes", "mod": "not met tonight"}

    # The comparison outlives the baseline's folder, and a move of its own.
    shutil.rmtree(tmp_path / "one")
    (tmp_path / "two").rename(tmp_path / "moved")
    terminal = mica_fuzz("report", "moved").stdout
    pages = [(tmp_path / "moved" / name).read_text() for name in ("summary.md", "index.html")]
    for text in terminal, *pages:
        for part in summary["verdict"], "its case now passes", "not met tonight", "too thin to rule much out":
            assert part in text
    assert "SEEN BEFORE: Wrong output" in terminal and "NEW: Wrong output" in terminal


def test_a_campaign_compared_with_itself_has_nothing_new_and_keeps_its_status(campaign, toy):
    toy.bugs = {"begin": "fold"}
    first = campaign(count=2, out="first")
    again = campaign(count=2, seed=2, baseline=first.folder)
    assert again.verdict == "No new finding, 1 seen before and 0 gone, in 2 programs"
    assert again.exit_status == 1


def test_another_bug_with_the_same_signature_is_new(campaign, toy, tmp_path):
    for name, operator in ("first", "xor"), ("out", "div"):
        (tmp_path / f"{name}-corpus").mkdir()
        (tmp_path / f"{name}-corpus/{operator}.mica").write_text(f"begin write(12345 {operator} 1) end.")
    # A generated program could fail in the same way on both nights, so only the cases are spoiled.
    toy.is_wrong = lambda subject, thorough: subject.source.seed is None and "12345" in subject.text
    toy.bugs = {"12345": "fold"}
    overview = campaign(count=1, baseline=campaign(count=1, out="first").folder)
    assert overview.verdict == "1 new finding, 0 seen before and 1 gone, in 1 program"
