"""From an edit to the case that it makes: the text, and the inputs that go with it."""

from dataclasses import replace

from fuzz.edit.edit import Edit
from fuzz.edit.rewrite import Rewriter
from fuzz.shrink.candidates.replay import Replay
from fuzz.shrink.candidates.view import View
from fuzz.shrink.text.layout import printed
from fuzz.subject import Source
from mica.semantics.rules import RuleError
from mica.tree import nodes
from mica.tree.nodes import Expression, Place, Statement


def realize(view: View, edit: Edit) -> tuple[Source | None, set[Statement | Expression]]:
    """The case that the edit makes, unless it breaks a rule, and the old nodes that are still in it."""
    rewriter = Rewriter(view.program, edit)
    try:
        program = rewriter.rewrite(view.unused)
        text = printed(program, headed=view.headed and edit.names.get(view.program) != "")
    except RuleError:
        return None, set()
    old = view.subject.source
    inputs = {index: given for index, given in enumerate(old.inputs) if index not in edit.dropped_inputs}
    if edit.feeds or view.feeds.keys() != set(rewriter.read_origins.values()):
        for index in inputs:
            inputs[index] = _aligned_input(view, edit, program, rewriter.read_origins, index)
    passes = tuple(name for index, name in enumerate(old.passes) if index not in edit.dropped_passes)
    texts = tuple(dict.fromkeys(inputs.values())) or ("",)
    return replace(old, text=view.layout.applied_to(text), inputs=texts, passes=passes), rewriter.survivors


def _aligned_input(
    view: View, edit: Edit, program: nodes.Program, origins: dict[Place, Place], index: int
) -> str:
    """The input on which each `read` of the new program gets what it got before."""
    feeds = view.feeds | edit.feeds
    queues = {target: feeds[origin][index] for target, origin in origins.items()}
    if not any(queues.values()):
        return ""
    replay = Replay(program, queues, view.step_budget)
    replay.run()
    tokens = [token for _, token in replay.consumed]
    # Past its end, an input gives zeros.
    while tokens and tokens[-1] == "0":
        tokens.pop()
    return " ".join(tokens)
