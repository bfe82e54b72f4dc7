import pytest

from fuzz.errors import SetupError
from fuzz.generate import generate
from fuzz.generate.core.grammar import PRODUCTIONS
from fuzz.generate.core.profile import Profile
from fuzz.generate.profile_file import built_in_profiles, load_profile

TEXT = '# Schön\nsize = 20\nnever = ["goto", "floats"]\ninteger_types = ["uint8"]\n[weights]\nbranch = 0\n'


@pytest.mark.parametrize("name", built_in_profiles())
def test_built_in_profiles_give_programs_that_pass(name, clean_judge):
    # The profiles differ in the grammar, so a program of kernels or nests would hardly test them.
    assert clean_judge.check(generate(1, load_profile(name).without(["kernels", "nests"]))) == []


def test_the_default_profile_is_the_default():
    assert load_profile(None) == Profile()


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_ends_give_the_same_profile(tmp_path, line_end):
    (clean := tmp_path / "clean.toml").write_text(TEXT, encoding="utf-8")
    (saved := tmp_path / "my profilé.toml").write_text(TEXT, encoding="utf-8-sig", newline=line_end)
    profile = load_profile(str(saved))
    assert profile.as_table() == load_profile(str(clean)).as_table() != Profile().as_table()
    assert (profile.size, profile.never) == (20, ("floats", "goto"))
    assert not any(generate(seed, profile).productions["branch"] for seed in range(10))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("sise = 3", "unknown key 'sise'; did you mean 'size'?"),
        ("size = 0", "'size' must be a whole number from 1 to 5000"),
        ("size = '50'", "'size' must be a whole number"),
        ("never = ['float']", "did you mean 'floats'?"),
        ("never = 'floats'", "'never' must be a list of strings"),
        ("always = ['goto']\nnever = ['goto']", "'goto' is in both"),
        ("integer_types = []", "at least one type"),
        ("[weights]\nbranche = 1", "did you mean 'branch'?"),
        ("[weights]\nbranch = -1", "'branch' in [weights] must be a whole number from 0"),
        ("[weights]\nswarm = false", "'swarm' stands below [weights]"),
        ("format = 2", "reads format 1"),
        ("size 50", "line 1"),
    ],
)
def test_a_wrong_profile_says_what_to_mend(tmp_path, text, complaint):
    (path := tmp_path / "p.toml").write_text(text)
    with pytest.raises(SetupError) as raised:
        load_profile(str(path))
    assert complaint in str(raised.value)
    assert str(path) in str(raised.value)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(SetupError, match="arithmetic"):
        load_profile("nothing")


def test_with_every_weight_at_zero_there_is_still_a_program(clean_judge):
    assert clean_judge.check(generate(1, Profile(weights=tuple((name, 0) for name in PRODUCTIONS)))) == []
