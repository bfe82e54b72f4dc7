import pytest

from mica.limits import SOURCE_BYTES
from mica.syntax.errors import CompileError
from mica.syntax.parser import parse
from mica.syntax.source import read_source


def test_a_byte_order_mark_is_dropped(tmp_path):
    path = tmp_path / "größe 1.mica"
    path.write_bytes("\ufeffbegin\r\nwrite('é') end.".encode())
    assert read_source(path) == "begin\r\nwrite('é') end."


@pytest.mark.parametrize(
    ("data", "place"),
    [("begin\r\n{é".encode() + b"\xe9}", (2, 3)), ("begin end.".encode("utf-16"), (1, 1))],
)
def test_other_encodings_are_refused_at_the_first_bad_byte(tmp_path, data, place):
    path = tmp_path / "p.mica"
    path.write_bytes(data)
    with pytest.raises(CompileError, match="not UTF-8") as caught:
        read_source(path)
    assert (caught.value.line, caught.value.column) == place


def test_a_missing_file_is_no_compile_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_source(tmp_path / "missing.mica")


def test_the_size_limit_is_exact_and_leaves_out_the_byte_order_mark(tmp_path):
    path = tmp_path / "p.mica"
    text = "\ufeffbegin end.".ljust(SOURCE_BYTES + 1)
    path.write_bytes(text.encode())
    assert parse(read_source(path)).body == parse(text).body == []
    path.write_bytes(text.encode() + b" ")
    with pytest.raises(CompileError, match="limit of 4 MB"):
        read_source(path)


def test_the_size_limit_counts_bytes():
    with pytest.raises(CompileError, match="limit of 4 MB"):
        parse("begin end. //" + "é" * (SOURCE_BYTES // 2))
