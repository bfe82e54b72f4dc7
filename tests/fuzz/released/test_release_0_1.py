"""The C that release 0.1.0 printed."""

from pathlib import Path

import pytest

from fuzz.corpus.files import read_case, subject_of
from fuzz.emit import emit

RELEASED = Path(__file__).with_name("0.1.0")


@pytest.mark.parametrize("printed", sorted(RELEASED.glob("c/*.c")), ids=lambda path: path.stem)
def test_a_case_without_a_spelling_gets_the_c_that_it_got_then(printed):
    """Recorded counters and known bugs depend on it. Only `main` has gained a `return`."""
    path = printed.with_suffix(".mica")
    assert (
        emit(subject_of(path, read_case(path), ()), "c").replace("  return 0;\n}\n", "}\n")
        == printed.read_text()
    )
