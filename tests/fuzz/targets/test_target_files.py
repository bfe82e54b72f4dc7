"""What the author of a target file meets: its mistakes, a missing compiler, and a compiler that is wrong."""

import json
import re
import tempfile
from pathlib import Path

import pytest

from fuzz.errors import SetupError
from fuzz.targets.external.description import read_description
from fuzz.targets.registry import open_target

PAGE = Path(__file__).parents[3] / "docs" / "targets.md"
HEAD = 'format = 1\nlanguage = "c"\n'
COMPILE = 'compile = ["cc", "{level}", "{source}", "-o", "{program}"]\n'


@pytest.fixture(autouse=True)
def saved_programs_go_to_the_tests_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def refusal(name):
    with pytest.raises(SetupError) as caught:
        open_target(str(name))
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "add the line 'format = 1'"),
        ("format = 2", "it has format 2, and this version of mica-fuzz reads format 1"),
        ("format = 1\nlanguage =", "Invalid value"),
        ('format = 1\nlanguage = "rust"', "unknown language 'rust'; choose from c, pascal"),
        (HEAD, "'compile' needs a command"),
        (HEAD + "compiler = []", "unknown key 'compiler'; did you mean 'compile'?"),
        (HEAD + 'compile = "cc {source}"', "'compile' must be a list of strings"),
        (HEAD + 'compile = ["cc"]', "'compile' must name {source}"),
        (HEAD + 'compile = ["cc", "{sorce}"]', "did you mean 'source'?"),
        (HEAD + 'compile = ["cc", "{source}"]\n[levels]\nO0 = []', 'must have "{level}"'),
        (HEAD + COMPILE + 'omit = ["float"]', "did you mean 'floats'?"),
        (HEAD + COMPILE + "batch = 0", "'batch' must be a whole number from 1 to 200"),
        (HEAD + COMPILE + '[levels]\nrunner = ["qemu"]', "move it above the first table"),
        (HEAD + COMPILE + "[counters]\npatterns = ['x']", "needs a group"),
        (HEAD + COMPILE + "[counters]\npatterns = ['(x){99999999999}']", "no regular expression"),
        (HEAD + COMPILE + "[counters]\npatterns = ['(x)']\nfiles = '../*'", "must lie in the folder"),
        (HEAD + COMPILE + "[counters]\npatterns = ['(x)']\nfiles = '.'", "must match files"),
        (HEAD + COMPILE + "[counters]\npatterns = ['(x)']\nfiles = '**.log'", "must match files"),
        (HEAD + COMPILE + "[levels]\nfar = { runs = false }", "did you mean 'run'?"),
        (HEAD + COMPILE + "[[pool]]\nflags = [' ']", "needs 'flags', none of them empty"),
        (HEAD + COMPILE + "[[pool]]\nflags = ['-g']\nchance = 2", "must be a number from 0 to 1"),
        (HEAD + COMPILE + "[[pool]]\nflags = ['-g']\nlevels = ['O2']", "unknown level in [[pool]]: 'O2'"),
        (HEAD + COMPILE + "[dead_calls]\nlevels = ['O2']", "unknown level in [dead_calls]: 'O2'"),
        ('format = 1\nbase = "gcx"', "did you mean 'gcc'?"),
        ('format = 1\nbase = "gcc"\nlevels = 3', "'levels' must be a table"),
        (HEAD + COMPILE + "[bug]\nname = 'x'", "under a line [[bug]]"),
        (HEAD + COMPILE + "[[bug]]\narguments = ['-x']", "needs a 'name'"),
        (HEAD + COMPILE + "[[bug]]\nname = 'x'", "needs 'message', 'replace' or 'arguments'"),
        (HEAD + COMPILE + "[[bug]]\nname = 'x'\nreplace = ['ab', 'cd']", "must be a list of pairs"),
        (HEAD + COMPILE + "[[bug]]\nname = 'x'\nreplace = [['(', '']]", "no regular expression"),
        (HEAD + COMPILE + "[[bug]]\nname = 'x'\nreplace = [['a', '\\1']]", "cannot replace"),
    ],
)
def test_a_wrong_file_is_named_with_its_mistake(text, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    said = refusal(path)
    assert said.startswith(f"target file {path}: ")
    assert message in said


def test_an_unknown_target_lists_the_known_ones(tmp_path):
    assert "give one of mica, llvm, wasmtime, chibicc, clang" in refusal("gc")
    assert "No such file" in refusal(tmp_path / "absent.toml")


def test_a_missing_compiler_says_how_to_install_it(mica_fuzz, tmp_path):
    (tmp_path / "empty.mica").write_text("program p; begin end.")
    done = mica_fuzz("check", "empty.mica", "--target", "fpc", PATH=str(tmp_path))
    assert done.returncode == 2
    assert "cannot run 'fpc': it is not on PATH; try: apt install fp-compiler" in done.stderr


def test_a_compiler_that_builds_nothing_is_refused(tmp_path):
    path = tmp_path / "idle.toml"
    path.write_text(HEAD + 'compile = ["true", "{source}"]')
    assert "target idle fails on a known program" in refusal(path)


def test_the_manual_has_a_valid_file(tmp_path):
    (tmp_path / "mine.toml").write_text(
        "".join(re.findall(r"```toml\n(.*?)```", PAGE.read_text(), re.DOTALL))
    )
    description = read_description(tmp_path / "mine.toml")
    assert (list(description.levels), len(description.bugs)) == (["O0", "O2"], 1)


def test_the_reference_has_a_valid_file(tmp_path):
    blocks = re.findall(r"```toml\n(.*?)```", PAGE.with_name("target-file.md").read_text(), re.DOTALL)
    (tmp_path / "mine.toml").write_text("".join(blocks))
    description = read_description(tmp_path / "mine.toml")
    assert (description.compile_only, description.pools[-1].most) == ({"zen5"}, 2)


def test_a_miscompiling_wrapper_is_caught_and_shrunk(mica_fuzz, tmp_path, c_compiler):
    (tmp_path / "wrapper.sh").write_text(
        f'if [ "$1" = fast ]; then sed -i "s/ ^ / | /g" "$2"; fi\nexec {c_compiler} "$2" -o "$3" -lm\n'
    )
    (tmp_path / "wrong.toml").write_text(
        HEAD + 'compile = ["sh", "{here}/wrapper.sh", "{level}", "{source}", "{program}"]\n'
        '[levels]\nplain = ["plain"]\nfast = ["fast"]\n'
    )
    (tmp_path / "bits.mica").write_text(
        "program bits; var a, b: int32;\nbegin read(a, b); writeln(a + b); writeln(a xor b) end.\n"
    )
    options = ("--input", "6 3", "--target", "wrong.toml")
    done = mica_fuzz("check", "bits.mica", *options, "--json")
    assert done.returncode == 1
    (failure,) = json.loads(done.stdout)["cases"][0]["failures"]
    assert (failure["kind"], failure["cells"]) == ("wrong output", ["wrong-fast"])
    assert failure["message"] == r"output line 2: expected '5\n', got '7\n'"

    assert mica_fuzz("reduce", "bits.mica", *options, "--jobs", 1).returncode == 0
    reduced = (tmp_path / "bits.reduced.mica").read_text().partition("// ----")[0]
    assert " xor " in reduced
    assert "+" not in reduced
