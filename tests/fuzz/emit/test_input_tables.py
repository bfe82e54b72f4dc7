import pytest

from fuzz.emit import LANGUAGES, emit
from fuzz.subject import Source, Subject


@pytest.mark.parametrize("language", LANGUAGES)
def test_one_long_input_does_not_widen_the_others(language):
    text = "var a: int32; begin repeat read(a) until a = 0 end."
    inputs = ("7 " * 300, *map(str, range(300)))
    source = emit(Subject.parse(Source(text, inputs)), language)
    assert len(source) < 30_000 and "[300]" not in source
