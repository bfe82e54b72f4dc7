from fuzz.generate.profile_file import load_profile
from fuzz.migrations import current_weights


def test_an_old_name_weights_the_production_that_it_named(tmp_path):
    (tmp_path / "old.toml").write_text("[weights]\nplain_hazard = 7\n")
    assert load_profile(str(tmp_path / "old.toml")).weights == (("used_trap", 7),)


def test_the_current_name_counts_where_a_profile_has_both():
    assert current_weights({"used_trap": 3, "plain_hazard": 7}, {}) == {"used_trap": 3}
