"""Properties of the compiler over the grammar, through the public Hypothesis strategy."""

import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from fuzz.api import programs
from fuzz.subject import Source, Subject
from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.opt.pipeline import LEVELS, Optimizer
from mica.syntax.parser import parse
from mica.syntax.printer import Style, print_program


@given(programs())
def test_every_cell_agrees_with_the_reference(clean_judge, sample):
    assert clean_judge.check(sample) == []


@given(programs())
def test_printing_and_parsing_round_trip(sample):
    parsed = Subject.parse(sample.source)
    assert parsed.outcomes == sample.outcomes
    assert print_program(parse(text := print_program(parsed.program))) == text


@given(programs(), st.integers(0, 2**32))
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
