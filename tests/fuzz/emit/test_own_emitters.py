"""A user's emitter: the example, the conformance command, and what is said of mistakes."""

import ast
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import fuzz.emitters
from fuzz.emit import open_emitter, transcript
from fuzz.files.toml_file import Mistake
from fuzz.subject import Source, Subject

DOCS = Path(__file__).parents[3] / "docs"
EXAMPLE = (DOCS / "examples" / "javascript.py").read_text()
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is missing: apt install nodejs")
MODULE = """
from __future__ import annotations
from fuzz.emitters import Ability, Emitter
class Plain(Emitter):
    name, suffix = "plain", ".txt"
    def __init__(self, width: int = 1):
        if width < 1:
            raise ValueError("'width' must be positive")
        self.width = width
    def batch(self, programs):
        return "x" * self.width
class Unfinished(Emitter):
    name, suffix = "plain", ".txt"
class Escaping(Plain):
    suffix = "/../x"
class Boastful(Plain):
    abilities = ["goto"]
class Raising(Plain):
    def batch(self, programs):
        return {}["missing"]
class Undecided(Plain):
    def draw_spelling(self, seed):
        return {}["missing"]
class Unsure(Plain):
    abilities = {Ability.EXCEPTIONS}
    def checks_itself(self, operation, kind):
        return {}["missing"]
class Exiting(Plain):
    def batch(self, programs):
        raise SystemExit("not yet")
def exiting():
    raise SystemExit(0)
def number():
    return 7
"""


def copy_example(folder, old="", new=""):
    assert old in EXAMPLE
    (folder / "javascript.py").write_text(EXAMPLE.replace(old, new))
    return shutil.copy(DOCS / "examples" / "javascript.toml", folder)


def test_the_example_is_short_and_uses_only_the_public_interface():
    imports = [each for each in ast.walk(ast.parse(EXAMPLE)) if isinstance(each, ast.ImportFrom)]
    used = {each.name for line in imports if line.module == "fuzz.emitters" for each in line.names}
    assert {line.module for line in imports} == {"collections.abc", "fuzz", "fuzz.emitters"}
    assert used | set(re.findall(r"(?<!\.)\bflat\.(\w+)", EXAMPLE)) <= set(fuzz.emitters.__all__)
    assert len(EXAMPLE.splitlines()) <= 300


def test_the_manual_quotes_the_example_and_names_the_whole_interface():
    manual = (DOCS / "emitters.md").read_text()
    quoted = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert quoted and all(" ".join(each.split()) in " ".join(EXAMPLE.split()) for each in quoted)
    names = [*fuzz.emitters.__all__, *(each.name for each in fuzz.emitters.Ability)]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []


@needs_node
def test_the_example_conforms(mica_fuzz, tmp_path):
    # Running a program finds its syntax errors too, so each of the many builds starts Node.js only once.
    path, check = Path(copy_example(tmp_path)), '"node", "--check"'
    assert check in path.read_text()
    path.write_text(path.read_text().replace(check, '"true"'))
    done = mica_fuzz("conform", "--target", path)
    assert done.returncode == 0 and "right: generated programs" in done.stdout


@needs_node
@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"mod": "%"', '"mod": "/"', ["the basics: printing integers", "Binary mod on uint64"]),
        ('"xor": "^"', '"xor": "|"', ["integer operations: xor on int8", "has: Binary xor on int8\n"]),
        (
            'name, suffix = "javascript", ".js"',
            'name, suffix, comment = "javascript", ".js", "--"',
            ["empty"],
        ),
        ('if len(programs) > 1 else ""', 'if len(programs) > 1 else "-"', ["the basics"]),
        (
            "case flat.While():",
            "case flat.Repeat():",
            ["the basics: while", "NotImplementedError at ", "While"],
        ),
    ],
)
def test_conform_names_the_first_wrong_construct(old, new, named, mica_fuzz, tmp_path):
    done = mica_fuzz("conform", "--target", copy_example(tmp_path, old, new), TMPDIR=str(tmp_path))
    assert done.returncode == 1
    assert [text for text in named if text not in done.stdout.partition("WRONG")[2]] == []


@needs_node
def test_emit_takes_a_users_emitter_from_the_working_folder(mica_fuzz, tmp_path):
    copy_example(tmp_path)
    source = Source("var n: int8; begin read(n); write(100 div n) end.", ("7", "0"))
    (tmp_path / "p.mica").write_text(source.text)
    done = mica_fuzz("emit", "p.mica", "--lang=javascript:JavaScript", "--input=7", "--input=0")
    printed = subprocess.run(["node", "-"], input=done.stdout, capture_output=True, text=True).stdout
    assert printed == transcript.expected(Subject.parse(source))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emitters")
    (folder / "plain_emitters.py").write_text(MODULE)
    (folder / "broken_emitters.py").write_text("import no_such_library")
    (folder / "exiting_emitters.py").write_text("import sys; sys.exit()")
    return folder


def test_options_reach_the_factory(folder):
    assert open_emitter("plain_emitters:Plain", {"width": 3}, folder).batch([]) == "xxx"


@pytest.mark.parametrize(
    ("language", "options", "message"),
    [
        ("golang", {}, "unknown language 'golang'"),
        ("no.such:Plain", {}, "no module 'no.such' is installed, or lies in /"),
        (
            "broken_emitters:Plain",
            {},
            "cannot be imported: ModuleNotFoundError: No module named 'no_such_library'",
        ),
        ("plain_emitters.py:Plain", {}, "leave out '.py'"),
        ("plain_emitters:Plane", {}, "plain_emitters.py has no class or function 'Plane'"),
        ("plain_emitters:number", {}, "must give an instance of fuzz.emitters.Emitter, not int"),
        ("plain_emitters:Unfinished", {}, "abstract method '?batch"),
        ("plain_emitters:Escaping", {}, "needs a 'suffix'"),
        ("plain_emitters:Boastful", {}, "must be a set of fuzz.emitters.Ability"),
        ("plain_emitters:Plain", {"widht": 2}, "did you mean 'width'"),
        ("plain_emitters:Plain", {"width": "2"}, r"'width' in \[emitter\] cannot be '2'"),
        ("plain_emitters:Plain", {"width": 0}, "cannot be made: 'width' must be positive"),
        ("plain_emitters:exiting", {}, "cannot be made: SystemExit"),
        ("exiting_emitters:Plain", {}, "cannot be imported: SystemExit"),
        ("wat", {"width": 2}, "takes no options"),
    ],
)
def test_a_mistake_is_explained(language, options, message, folder):
    with pytest.raises(Mistake, match=message):
        open_emitter(language, options, folder)


@pytest.mark.parametrize(
    "command",
    [
        "gen --size=3 --lang=mine:Raising",
        "gen --size=3 --lang=mine:Undecided",
        "emit a.mica --lang=mine:Unsure",
        "emit a.mica --lang=mine:Exiting",
    ],
)
def test_an_exception_in_an_emitter_is_a_wrong_setup_with_its_place(command, mica_fuzz, tmp_path):
    (tmp_path / "mine.py").write_text(MODULE)
    (tmp_path / "a.mica").write_text("var n: int8; begin write(1 div n) end.")
    done = mica_fuzz(*command.split())
    assert done.returncode == 2 and re.search(r"raises (KeyError|SystemExit) at \S+mine.py:\d+", done.stderr)


def test_a_campaign_does_not_resume_with_an_edited_emitter(mica_fuzz, tmp_path):
    if not shutil.which("tcc"):
        pytest.skip("tcc is missing: apt install tcc")
    (tmp_path / "own.py").write_text("from fuzz.emit.c.program import CEmitter\nclass Own(CEmitter): pass\n")
    (tmp_path / "own.toml").write_text('format = 1\nbase = "tcc"\nlanguage = "own:Own"')
    run = ("run", "--target=own.toml", "--size=3", "--seed=1", "--jobs=1", "--out=out", "--corpus=corpus")
    assert mica_fuzz(*run, "--count=1").returncode == 0
    (tmp_path / "own.py").write_text((tmp_path / "own.py").read_text() + "EDITED = True\n")
    refused = mica_fuzz(*run, "--count=2")
    assert refused.returncode == 2 and "differs in own.py" in refused.stderr
