import pytest

from mica.tree import walk


@pytest.mark.parametrize("parts", [walk.operands, walk.own_expressions, walk.bodies])
def test_an_unknown_node_is_not_passed_over(parts):
    with pytest.raises(AssertionError):
        parts(object())
