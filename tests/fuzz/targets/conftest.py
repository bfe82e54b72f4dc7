import shutil
import time

import pytest


@pytest.fixture
def c_compiler():
    """A command for a wrapper script. tcc is the quickest."""
    compiler = shutil.which("tcc") or shutil.which("cc")
    if not compiler:
        pytest.skip("a C compiler is missing: apt install tcc")
    return f"{compiler} -w -D_Atomic=volatile"


@pytest.fixture
def wrapped(tmp_path, c_compiler):
    """Writes a target file whose compiler runs some lines of shell first, with the source file in `$1`."""

    def wrapped(lines, settings="", compiler=c_compiler):
        (tmp_path / "cc.sh").write_text(f'{lines}\nexec {compiler} "$1" -o "$2" -lm\n')
        path = tmp_path / "mine.toml"
        path.write_text(
            'format = 1\nlanguage = "c"\n'
            'compile = ["sh", "{here}/cc.sh", "{source}", "{program}", "{level}"]\n' + settings
        )
        return str(path)

    return wrapped


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    return wait_until
