"""Passes that shrink a case's inputs and its order of optimizer passes."""

from collections.abc import Iterator

from fuzz.edit.build import token
from fuzz.edit.edit import Edit, Proposal
from fuzz.shrink.candidates.view import View
from fuzz.shrink.passes.expressions import smaller_numbers
from mica.reference.arithmetic import parse_number
from mica.tree.types import lane_of

_MOST_TOKENS_TO_NARROW = 4


def keep_one_input(view: View) -> Iterator[Proposal]:
    every = range(len(view.subject.inputs))
    if len(every) > 1:
        for kept in every:
            yield Edit(dropped_inputs=set(every) - {kept})


def drop_inputs(view: View) -> Iterator[Proposal]:
    """Drop one input at a time. This serves failures that need more than one input."""
    if len(view.subject.inputs) > 2:
        for index in reversed(range(len(view.subject.inputs))):
            yield Edit(dropped_inputs={index})


def drop_passes(view: View) -> Iterator[Proposal]:
    yield [Edit(dropped_passes={index}) for index in reversed(range(len(view.subject.source.passes)))]


def narrow_inputs(view: View) -> Iterator[Proposal]:
    """Make the inputs shorter, and the numbers in them smaller."""
    if not view.read_tokens:
        yield Edit(dropped_inputs=set(range(len(view.subject.inputs))))
        return
    # Giving each `read` the tokens that it took before drops the tokens that nothing reads.
    yield Edit(read_tokens=dict(view.read_tokens))
    yield [
        Edit(read_tokens={target: [[] for _ in by_input]}) for target, by_input in view.read_tokens.items()
    ]
    for target, by_input in view.read_tokens.items():
        yield Edit(read_tokens={target: [tokens[: len(tokens) // 2] for tokens in by_input]})
        for old in list(dict.fromkeys(old for tokens in by_input for old in tokens))[:_MOST_TOKENS_TO_NARROW]:
            value = parse_number(old, lane_of(target.type))
            for new in ["0", "x"] if value is None else map(token, smaller_numbers(value)):
                yield Edit(
                    read_tokens={
                        target: [[new if one == old else one for one in tokens] for tokens in by_input]
                    }
                )
