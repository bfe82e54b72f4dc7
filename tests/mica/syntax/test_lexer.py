import pytest

from mica.syntax.lexer import count_tokens, scan, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a:=b<=c<>d>=e", "a := b <= c <> d >= e"),
        ("a+%b-%c*%-d", "a +% b -% c *% - d"),
        ("1..2 1.5..2 2e-3 1E5 $fF", "1 .. 2 1.5 .. 2 2e-3 1E5 $fF"),
        ("1else 2e", "1 else 2 e"),
        ("a[1].x end.", "a [ 1 ] . x end ."),
        ("'it''s'''x'{'", "'it''s''' x '{'"),
        ("a{ ' }b(* ' *)c// ' {\nd", "a b c d"),
        ("a { { } x } b (* (* *) x *) c", "a b c"),
        ("a { (* } b (* { *) c { // } d", "a b c d"),
        ("a (*) x *) b (**) c", "a b c"),
        ("a // x\rb", "a b"),
        ("\ufeffa", "a"),
        ("a { { } b", "a {"),
        ("a 'b\nc ? é", "a 'b c ? é"),
    ],
)
def test_tokens(text, expected):
    expected = expected.split()
    assert [token.text for token in tokens(text)] == expected
    assert [text[token.start : token.end] for token in tokens(text)] == expected
    assert scan(text)[0] == expected
    assert count_tokens(text) == len(expected)


def test_only_cr_and_lf_end_lines():
    assert scan("a\nb\r\nc\rd {\r\n\r} e\f\v'\u2028\x85' f\n\rg")[1] == [1, 2, 3, 4, 6, 6, 6, 8]
