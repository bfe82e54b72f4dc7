"""The front-end lane: damaged and foreign text."""

import hypothesmith
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.generate import generate
from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.profile import Profile
from fuzz.generate.damage.copies import damage, foreign_pieces, splice
from fuzz.subject import Source, Subject

SEEDS = st.integers(0, 2**32)


@settings(max_examples=5 * settings.default.max_examples)
@given(SEEDS)
def test_damaged_text_gives_a_located_diagnostic_or_passes(clean_judge, seed):
    sample = generate(seed, Profile(size=5))
    text = damage(sample.text, SeededChoices(seed))
    assert clean_judge.check(Subject.of_any_text(Source(text, sample.inputs))) == []


@settings(max_examples=settings.default.max_examples // 2)
@given(hypothesmith.from_grammar(auto_target=False), SEEDS)
def test_foreign_text_gives_a_located_diagnostic_or_passes(clean_judge, piece, seed):
    sample = generate(seed, Profile(size=5))
    text = splice(sample.text, piece, SeededChoices(seed))
    assert clean_judge.check(Subject.of_any_text(Source(text, sample.inputs))) == []


def test_campaigns_get_foreign_text_from_hypothesmith():
    pieces = foreign_pieces(1)
    assert len(pieces) >= 3
    assert not all(piece.isascii() for piece in pieces)


def test_damage_is_mostly_but_not_always_fatal():
    profile = Profile(size=5, always=("damage",))
    valid = [
        Subject.of_any_text(source).program is not None
        for seed in range(40)
        for source in generate(seed, profile).damaged
    ]
    assert 0 < sum(valid) < len(valid) / 2
