"""Passes over what comes with the program: its inputs and its order of passes."""

from collections.abc import Iterator

from fuzz.edit.drafts import token
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View
from fuzz.shrink.passes.expressions import smaller_numbers
from mica.reference.arithmetic import parse_number
from mica.tree.types import Scalar

_MOST_TOKENS_TO_NARROW = 4


def keep_one_input(view: View) -> Iterator[Proposal]:
    every = range(len(view.subject.inputs))
    if len(every) > 1:
        for kept in every:
            yield Edit(dropped_inputs=set(every) - {kept})


def drop_inputs(view: View) -> Iterator[Proposal]:
    """For a failure that needs values that vary, and so more than one input."""
    if len(view.subject.inputs) > 2:
        for index in reversed(range(len(view.subject.inputs))):
            yield Edit(dropped_inputs={index})


def drop_passes(view: View) -> Iterator[Proposal]:
    yield [Edit(dropped_passes={index}) for index in reversed(range(len(view.subject.source.passes)))]


def narrow_inputs(view: View) -> Iterator[Proposal]:
    if not view.feeds:
        yield Edit(dropped_inputs=set(range(len(view.subject.inputs))))
        return
    # Feeding each read what it had drops the tokens that none takes.
    yield Edit(feeds=dict(view.feeds))
    yield [Edit(feeds={target: [[] for _ in feed]}) for target, feed in view.feeds.items()]
    for target, feed in view.feeds.items():
        assert isinstance(target.type, Scalar)
        yield Edit(feeds={target: [tokens[: len(tokens) // 2] for tokens in feed]})
        for old in list(dict.fromkeys(old for tokens in feed for old in tokens))[:_MOST_TOKENS_TO_NARROW]:
            value = parse_number(old, target.type)
            for new in ["0", "x"] if value is None else map(token, smaller_numbers(value)):
                yield Edit(
                    feeds={target: [[new if one == old else one for one in tokens] for tokens in feed]}
                )
