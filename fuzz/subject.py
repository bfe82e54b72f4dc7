"""A program under test, with its inputs and what the reference makes of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mica.outcome import Outcome
from mica.reference.interpreter import Execution, interpret
from mica.syntax.lexer import count_tokens
from mica.syntax.parser import parse
from mica.tree.nodes import Program

FUZZING_STEPS = 20_000
"""The reference's budget for one run of a generated program or a shrink candidate."""
CORPUS_STEPS = 5_000_000
"""The same for a program that somebody wrote."""
COMPLETE = "no other steps"
"""A flag which says that a target's flags list all its steps, even if they list none. Shrinking keeps it."""


@dataclass(frozen=True, slots=True)
class Source:
    """All that is needed to test a program again. Plain data, to store or to send."""

    text: str
    inputs: tuple[str, ...] = ("",)
    passes: tuple[str, ...] = ()
    """An order of Mica's passes to try besides the levels."""
    seed: int | None = None
    neighbours: tuple[Source, ...] = ()
    """The programs that follow it in one build, for a failure that needs them all.

    A target that builds each program apart ignores them.
    """
    spelling: tuple[str, ...] = ()
    """The choices that an emitter drew among ways to write the program. With none it writes plainly."""
    flags: tuple[tuple[str, str], ...] = ()
    """The flags that were drawn for its build, each after the name of its target."""
    emitted: tuple[tuple[str, str], ...] = ()
    """Pairs of a target's name and the source that was emitted for it, which that target builds as it is.

    The source stands for this text with these inputs, neighbours and spelling. Code that changes any of them
    starts from `afresh()`.
    """

    def afresh(self) -> Source:
        """The same program without its stored sources, so that each target emits it again."""
        return replace(self, emitted=())

    @property
    def tokens(self) -> int:
        """The size of all its programs."""
        return sum(count_tokens(each.text) for each in (self, *self.neighbours))


@dataclass(eq=False, repr=False)
class Subject:
    source: Source
    program: Program | None
    """Its lines are those of the text. None for text that the compiler must refuse with a diagnostic."""
    max_steps: int = FUZZING_STEPS

    @staticmethod
    def parse(source: Source, max_steps: int = FUZZING_STEPS) -> Subject:
        """Raises `CompileError`."""
        return Subject(source, parse(source.text), max_steps)

    @staticmethod
    def of_any_text(source: Source, max_steps: int = FUZZING_STEPS) -> Subject:
        try:
            return Subject.parse(source, max_steps)
        except MemoryError:
            raise
        except Exception:
            # If the parser crashed here it does so in the sandbox too, and there that is a finding.
            return Subject(source, None, max_steps)

    @staticmethod
    def together(programs: Sequence[Subject]) -> Subject:
        """One build of these valid programs, in this order. It has the text and the inputs of the first."""
        first, *others = programs
        if not others:
            return first
        neighbours = tuple(replace(each.source.afresh(), passes=(), neighbours=()) for each in others)
        source = replace(first.source.afresh(), neighbours=neighbours)
        subject = Subject(source, first.program, first.max_steps)
        subject.executions, subject._shared = first.executions, tuple(programs)
        return subject

    @property
    def programs(self) -> tuple[Subject, ...]:
        """Each program of its build, as a subject without neighbours. Most subjects are only themselves."""
        return self._shared if self.source.neighbours else (self,)

    @cached_property
    def _shared(self) -> tuple[Subject, ...]:
        first = Subject(replace(self.source.afresh(), neighbours=()), self.program, self.max_steps)
        first.executions = self.executions
        return first, *(Subject.parse(each, self.max_steps) for each in self.source.neighbours)

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.source.inputs

    @cached_property
    def executions(self) -> tuple[Execution, ...]:
        """The reference's run on each input, with the values that it saw."""
        if self.program is None:
            return ()
        # The values of a long run would fill the memory.
        observe = self.max_steps <= FUZZING_STEPS
        runs = [
            interpret(self.program, text, max_steps=self.max_steps, observe=observe) for text in self.inputs
        ]
        if not observe and all(run.steps <= FUZZING_STEPS for run in runs):
            runs = [interpret(self.program, text, observe=True) for text in self.inputs]
        return tuple(runs)

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return tuple(execution.outcome for execution in self.executions)

    def __repr__(self) -> str:
        return f"<program with inputs {self.inputs}:\n{self.text}>"

    @cached_property
    def conclusive(self) -> list[int]:
        """The indices of the inputs on which the reference ended. Only those are run and compared."""
        return [index for index, run in enumerate(self.executions) if run.outcome.limit is None]
