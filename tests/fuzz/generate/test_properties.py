"""Properties of the compiler over the grammar, through the public Hypothesis strategy."""

import random
from dataclasses import replace

import hypothesmith
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.api import programs
from fuzz.generate import generate
from fuzz.generate.choices import SeededChoices
from fuzz.generate.damage import damage, foreign_pieces, splice
from fuzz.generate.profile import Profile
from fuzz.subject import Source, Subject
from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.syntax.parser import parse
from mica.syntax.printer import Style, print_program

SEEDS = st.integers(0, 2**32)


@given(programs())
def test_every_cell_agrees_with_the_reference(clean_judge, sample):
    assert clean_judge.check(sample) == []


@given(programs())
def test_printing_and_parsing_round_trip(sample):
    parsed = Subject.parse(sample.source)
    assert parsed.outcomes == sample.outcomes
    assert print_program(parse(text := print_program(parsed.program))) == text


@given(programs(), SEEDS)
def test_layout_comments_and_letter_case_change_only_line_numbers(sample, seed):
    def without_lines(outcomes):
        return [replace(outcome, trap=outcome.trap and outcome.trap.kind) for outcome in outcomes]

    expected = without_lines(sample.outcomes)
    text = print_program(sample.program, Style(random.Random(seed)))
    assert without_lines(Subject.parse(Source(text, sample.inputs)).outcomes) == expected


@given(programs(), st.sampled_from(list(LEVELS)))
def test_the_ir_round_trips_at_every_level(sample, level):
    optimizer = Optimizer(lower(sample.program), verify_each=True)
    optimizer.run(LEVELS[level])
    assert print_module(parse_module(text := print_module(optimizer.module))) == text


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
