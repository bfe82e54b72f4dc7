import pytest

from fuzz.errors import SetupError
from fuzz.generate.profile_file import load_profile
from fuzz.targets.external.description import read_description


@pytest.mark.parametrize("reader", [lambda path: load_profile(str(path)), read_description])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format = 1".encode("utf-16"), "save it as UTF-8"),
        (b"format = " + b"[" * 5000, "nest too deeply"),
        (b"format = " + b"9" * 5000, "digits"),
        (b"#" * 2_000_000, "larger than 1 MB"),
        (b"format 1", "line 1"),
        (b'format = "1"', "without quotes, as in format = 1"),
        ("format\N{NO-BREAK SPACE}= 1".encode(), r"line 1 .*no-break space, U\+00A0"),
        ("format = 1\nname = \N{LEFT DOUBLE QUOTATION MARK}a".encode(), "line 2 .*left double quotation"),
    ],
    ids=["utf-16", "deep", "long number", "large", "no sign", "quoted", "no-break space", "curly quote"],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_name(reader, content, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(content)
    with pytest.raises(SetupError, match=rf"mine\.toml: .*{message}"):
        reader(path)


def test_a_path_that_no_file_can_have_is_refused():
    with pytest.raises(SetupError, match="null byte"):
        load_profile("a\0.toml")
