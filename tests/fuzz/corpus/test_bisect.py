"""The manual's script for `git bisect run`, on histories with a bad commit and one that does not build."""

import os
import shutil
import subprocess
import sys

import pytest

from fuzz.checkout.build import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


class History:
    def __init__(self, tmp_path):
        self.folder, self.case = tmp_path / "compiler", tmp_path / "case.mica"
        self.folder.mkdir()
        # As after an editable install, the command runs the project's copy in the working folder, if any.
        command = tmp_path / "mica-fuzz"
        command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m fuzz "$@"\n')
        command.chmod(0o755)
        self._environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
        self.git("init", "-q")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self._environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def bisect(self, path, good, broken, bad, build, *options):
        """Starts at the broken commit, and gives the name of the one that git blames."""
        versions = {"first": good, "broken": broken, "mended": good, "guilty": bad}
        for name, text in versions.items():
            (self.folder / path).write_text(text)
            self.git("add", ".")
            self.git("commit", "-qm", name)
        broken_commit = self.git("rev-parse", "HEAD~2")
        self.git("bisect", "start", "HEAD", "HEAD~3")
        self.git("checkout", "-q", broken_commit)
        self.git("bisect", "run", ROOT / "docs/examples/bisect.sh", build, self.case, *options)
        assert "# skip" in self.git("bisect", "log")
        return self.git("log", "-1", "--format=%s", "refs/bisect/bad")


def test_a_lost_optimization_of_mica_is_traced_to_its_commit(tmp_path, mica_fuzz):
    history = History(tmp_path)
    for package in ("fuzz", "mica"):
        shutil.copytree(ROOT / package, history.folder / package)
    (history.folder / ".gitignore").write_text("__pycache__\n")
    history.case.write_text("var a: int32; begin read(a); writeln(not not a) end.")
    assert mica_fuzz("record", history.case).returncode == 0
    path = "mica/opt/identities.py"
    good = (ROOT / path).read_text()
    bad = good.replace("if opcode is NOT or (", "if (")
    assert history.bisect(path, good, good + "(", bad, "mica-fuzz check --help") == "guilty"


@pytest.mark.skipif(not shutil.which("tcc"), reason="tcc is not installed")
def test_wrong_code_of_a_compiler_that_must_be_built_is_traced_to_its_commit(tmp_path):
    history = History(tmp_path)
    history.case.write_text("begin writeln(12345) end.")
    good = '#!/bin/sh\nexec tcc "$@"\n'
    bad = good.replace("exec", "[ -f case.c ] && sed -i s/12345/12346/ case.c\nexec")
    build = "sh -n cc.sh && install cc.sh cc"
    assert history.bisect("cc.sh", good, good + "(", bad, build, "--target=tcc=./cc") == "guilty"
