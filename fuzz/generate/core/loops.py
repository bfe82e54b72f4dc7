"""The counted loop. A generator chooses its range, its step and its form, and this module writes it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from fuzz.edit.build import assign, binary, expression, negation, opposite, when
from fuzz.generate.core.builder import Builder
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Operator, Statement, Variable

Form: TypeAlias = Literal["for", "while", "repeat", "goto"]


@dataclass(slots=True)
class CountedLoop:
    """The counter begins at `start` and moves by `step`, as long as `counter test limit` holds.

    A `repeat` and a `goto` make their test after the body. A `for` has no test: it takes steps of one, and
    `limit` is its last value.
    """

    form: Form
    counter: Variable
    start: Expression
    limit: Expression
    step: int
    test: str = "<>"
    steps_first: bool = False
    """Whether the step comes before the body, where a `continue` cannot skip it."""
    may_wrap: bool = False
    """Whether the step may be written with a wrapping operator, which tells a compiler less."""
    also: Expression | None = None
    """A further condition for going on."""

    def around(self, b: Builder, body: list[Statement]) -> list[Statement]:
        """Writes the loop. The last statement returned is the loop itself, or the jump back of a `goto`.

        The step is inserted into `body`, and that very list becomes the body of a structured loop.
        """
        if self.form == "for":
            return [rules.for_loop(rules.name(self.counter), self.start, self.limit, self.step < 0, body)]
        body.insert(0 if self.steps_first else len(body), step := self._step(b))
        loop: list[Statement]
        if self.form == "goto":
            top = b.label()
            loop = [nodes.Mark(top), *body, when(self._condition(b), [nodes.Goto(top)])]
        elif self.form == "repeat":
            loop = [nodes.Repeat(body, self._condition(b, stops=True))]
        else:
            loop = [nodes.While(self._condition(b), body)]
        b.notes.loop_control.update((step, loop[0]))
        return [assign(self.counter, self.start), *loop]

    def _step(self, b: Builder) -> Statement:
        sign, amount = Operator.ADD if self.step > 0 else Operator.SUBTRACT, abs(self.step)
        if b.chance(50):
            return rules.increment(rules.name(self.counter), sign, expression(amount))
        wraps = self.may_wrap and b.chance(50)
        return assign(self.counter, binary(self.counter, f"{sign}%" if wraps else sign, amount))

    def _condition(self, b: Builder, *, stops: bool = False) -> Expression:
        """The condition for going on, or with `stops` its opposite, with its operands in either order."""
        test: Expression = binary(self.counter, self.test, self.limit)
        if b.chance(20) and (swapped := Operator(self.test).swapped):
            test = binary(self.limit, swapped, self.counter)
        if stops:
            test = negation(test) if b.chance(15) else opposite(test)
        if self.also:
            first, second = b.choices.sample((test, negation(self.also) if stops else self.also), 2)
            test = binary(first, "or" if stops else "and", second)
        return test
