"""Turns an edit into a candidate: the new program's text, and the inputs that go with it."""

from dataclasses import replace

from fuzz.edit.edit import Edit
from fuzz.edit.rewrite import Rewriter
from fuzz.shrink.candidates.tracing import run_from_queues
from fuzz.shrink.candidates.view import View
from fuzz.shrink.text.layout import printed
from fuzz.subject import Source
from mica.semantics.rules import RuleError
from mica.tree import nodes
from mica.tree.nodes import Expression, Place, Statement


def apply_edit(view: View, edit: Edit) -> tuple[Source | None, set[Statement | Expression]]:
    """Return the edited case, or None if it breaks a typing rule, and the old nodes that are still in it."""
    rewriter = Rewriter(view.program, edit)
    try:
        program = rewriter.rewrite(view.unused)
        text = printed(program, headed=view.headed and edit.names.get(view.program) != "")
    except RuleError:
        return None, set()
    old = view.subject.source
    inputs = {index: given for index, given in enumerate(old.inputs) if index not in edit.dropped_inputs}
    if edit.read_tokens or view.read_tokens.keys() != set(rewriter.read_origins.values()):
        for index in inputs:
            inputs[index] = _aligned_input(view, edit, program, rewriter.read_origins, index)
    passes = tuple(name for index, name in enumerate(old.passes) if index not in edit.dropped_passes)
    texts = tuple(dict.fromkeys(inputs.values())) or ("",)
    return replace(old, text=view.layout.applied_to(text), inputs=texts, passes=passes), rewriter.survivors


def _aligned_input(
    view: View, edit: Edit, program: nodes.Program, origins: dict[Place, Place], index: int
) -> str:
    """Build an input on which each `read` of the new program takes the tokens that it took before."""
    read_tokens = view.read_tokens | edit.read_tokens
    queues = {target: read_tokens[origin][index] for target, origin in origins.items()}
    if not any(queues.values()):
        return ""
    traced = run_from_queues(program, queues, view.step_budget)
    traced.run()
    tokens = [token for _, token in traced.taken]
    # Past its end, an input gives zeros.
    while tokens and tokens[-1] == "0":
        tokens.pop()
    return " ".join(tokens)
