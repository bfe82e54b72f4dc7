"""Cuts a large generated program down to the part that reaches one branch, so that mutations land near it.

The shrinker would take several times longer, and would leave code that never runs or prints nothing. Here
only whole statements go, from the outside in, and every `read` and `write` stays with the code around it.
"""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from fuzz.edit.edit import Edit
from fuzz.edit.rewrite import Rewriter
from fuzz.search import fewest
from fuzz.subject import Source, Subject
from mica.semantics.rules import RuleError
from mica.syntax.printer import print_program
from mica.tree import nodes, walk
from mica.tree.nodes import Statement

_SMALL_TOKENS = 200
"""No statement is deleted from a program of this size, since it may be what makes a wrong value show."""
_MOST_TRIES = 25


def trimmed(subject: Subject, reaches: Callable[[Source], bool]) -> Source:
    """Returns a smaller program that still `reaches`. It has no inputs, since its reads have changed."""
    assert subject.program is not None
    trimmer = _Trimmer(subject.program, Source(subject.text), reaches)
    trimmer.trim(subject.program.body)
    # A routine is declared before its callers, which are trimmed first.
    for routine in reversed(subject.program.routines):
        trimmer.trim(routine.body)
    return trimmer.best


class _Trimmer:
    def __init__(self, program: nodes.Program, whole: Source, reaches: Callable[[Source], bool]) -> None:
        self.best = whole
        self._program, self._reaches = program, reaches
        self._replaced: dict[Statement, Sequence[Statement]] = {}
        self._survivors: set[object] = set(walk.program_statements(program))
        self._tries = 0

    def trim(self, body: Sequence[Statement]) -> None:
        pending = deque([body])
        while pending:
            block = [each for each in pending.popleft() if each in self._survivors]
            deletable = [
                each for each in block if not isinstance(each, nodes.Read | nodes.Write | nodes.Mark)
            ]
            fewest(deletable, partial(self._keep_only, deletable))
            for statement in deletable:
                inner = walk.bodies(statement) if statement in self._survivors else ()
                chosen = next((each for each in inner if each and self._try({statement: each})), None)
                pending += [chosen] if chosen else inner

    def _keep_only(self, statements: Sequence[Statement], kept: Sequence[Statement]) -> bool:
        gone: dict[Statement, Sequence[Statement]] = {each: () for each in statements if each not in kept}
        return self._tries < _MOST_TRIES and self.best.tokens > _SMALL_TOKENS and self._try(gone)

    def _try(self, replacements: dict[Statement, Sequence[Statement]]) -> bool:
        self._tries += 1
        if self._tries > _MOST_TRIES:
            return False
        rewriter = Rewriter(self._program, Edit(statements=self._replaced | replacements))
        try:
            source = Source(print_program(rewriter.rewrite(())))
        except RuleError:
            return False
        if not self._reaches(source):
            return False
        self.best, self._survivors = source, set(rewriter.survivors)
        self._replaced |= replacements
        return True
