"""Control flow that no structured statement gives: several entries to a cycle, and cycles that overlap."""

from fuzz.generate.core.builder import Builder
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.grammar.productions.loop_forms import conditional_form, may_loop
from fuzz.generate.grammar.transforms.jumps import add_jumps, jump_to
from mica.tree import nodes
from mica.tree.nodes import Statement


def _short_body(b: Builder) -> list[Statement]:
    with b.shallow():
        return b.body(1)


@production("random_jumps", Symbol.STATEMENT, 22, "goto", leaf=True)
def random_jumps(b: Builder) -> list[Statement] | None:
    """A few statements, with about as many `goto`s between them."""
    if b.scope.rounds > 1:
        return None
    budget, b.budget = b.budget, 0
    body = [statement for _ in range(b.between(2, 3)) for statement in _short_body(b)]
    for _ in range(2):
        add_jumps(b, body)
    return b.pay_for(body, budget)


@production("side_entrance", Symbol.STATEMENT, 36, "goto", "loops", leaf=True)
def side_entrance(b: Builder) -> list[Statement] | None:
    """A jump into a nest of loops, from before it, from after it, or from one of its outer loops."""
    if b.scope.rounds > 1:
        return None
    budget, b.budget = b.budget, 0
    label = b.label()
    depth = b.between(1, 3)
    source = b.pick((0, 0, b.choices.below(depth)))

    def nest(level: int) -> list[Statement]:
        if level == depth:
            return [*b.choices.sample([nodes.Mark(label), b.use(b.operation(b.scalar_type()))], 2)]
        built = conditional_form(b, lambda: nest(level + 1), at_bottom=b.chance(35), enterable=True)
        if level == source:
            backward = b.chance(20)
            built.insert(len(built) if backward else 0, jump_to(b, label, backward))
        return built + (_short_body(b) if level and may_loop(b) and b.chance(30) else [])

    with b.shallow():
        return b.pay_for(nest(0), budget)
