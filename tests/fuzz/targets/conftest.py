import shutil

import pytest


@pytest.fixture
def c_compiler():
    """A command for a wrapper script. tcc is the quickest."""
    compiler = shutil.which("tcc") or shutil.which("cc")
    if not compiler:
        pytest.skip("a C compiler is missing: apt install tcc")
    return f"{compiler} -w -D_Atomic=volatile"
