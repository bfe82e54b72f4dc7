"""Gives the passes facts about a case: its parts, their uses, and the values that the reference saw."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeVar, cast

from fuzz.edit.declarations import scopes
from fuzz.edit.edit import Edit, Proposal, ReadTokens, Scope
from fuzz.edit.rewrite import Rewriter
from fuzz.shrink.candidates.fingerprint import Fingerprints
from fuzz.shrink.text.layout import Layout
from fuzz.subject import Subject
from mica.reference.hooks import HookedRun
from mica.syntax.lexer import tokens
from mica.tree import nodes, walk
from mica.tree.nodes import Declaration, Expression, Number, Place, Statement, Variable
from mica.tree.types import SCALARS, Vector

Node = TypeVar("Node")

_LARGEST_NOT_TO_HALVE = 12


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """A list of statements, with the routine and the statement that hold it."""

    statements: list[Statement]
    scope: Scope
    parent: Statement | None


class View:
    """The facts about one case, each computed when first asked for."""

    def __init__(self, subject: Subject, step_budget: int, layout: Layout | None = None) -> None:
        assert subject.program is not None
        self.subject, self.program, self.step_budget = subject, subject.program, step_budget
        self.layout = layout or Layout()
        self.fingerprints = Fingerprints()

    def body(self, scope: Scope) -> list[Statement]:
        return (scope or self.program).body

    @cached_property
    def headed(self) -> bool:
        """Whether the text starts with a `program` heading."""
        return next(tokens(self.subject.text)).text.lower() == "program"

    @cached_property
    def blocks(self) -> list[Block]:
        """All blocks: callers before their routines, outer before inner, and later before earlier."""
        blocks = []
        pending = [Block(self.body(scope), scope, None) for scope in (*self.program.routines, None)]
        while pending:
            blocks.append(block := pending.pop())
            for statement in block.statements:
                pending += [Block(inner, block.scope, statement) for inner in walk.bodies(statement)]
        return blocks

    @cached_property
    def block_of(self) -> dict[Statement, Block]:
        return {statement: block for block in self.blocks for statement in reversed(block.statements)}

    @property
    def statements(self) -> Iterable[Statement]:
        return self.block_of.keys()

    @cached_property
    def statement_of(self) -> dict[Expression, Statement]:
        return {
            expression: statement
            for statement in self.statements
            for expression in walk.expressions(walk.own_expressions(statement))
        }

    @property
    def expressions(self) -> Iterable[Expression]:
        """All expressions, each before its own operands."""
        return self.statement_of.keys()

    def scope_of(self, expression: Expression) -> Scope:
        return self.block_of[self.statement_of[expression]].scope

    @cached_property
    def stored(self) -> set[Expression]:
        """The places that are, or may be, stored to."""
        stored: set[Expression] = set()
        for statement in self.statements:
            if isinstance(statement, nodes.Assign | nodes.Increment | nodes.For):
                stored.add(statement.target)
            elif isinstance(statement, nodes.Read):
                stored.update(statement.targets)
        for calls in self.calls.values():
            stored.update(*map(walk.var_arguments, calls))
        return stored

    @cached_property
    def values(self) -> list[Expression]:
        """The expressions that give a scalar value, apart from implicit conversions and places stored to."""
        return [
            expression
            for expression in self.expressions
            if expression.type in SCALARS
            and expression not in self.stored
            and not is_implicit(expression)
            and not self.is_invoked(expression)
        ]

    @cached_property
    def vectors(self) -> list[Expression]:
        """The expressions that give a vector, apart from places stored to."""
        return [
            each for each in self.expressions if isinstance(each.type, Vector) and each not in self.stored
        ]

    def is_invoked(self, expression: Expression) -> bool:
        """Return whether the expression is a call that makes up a whole statement."""
        holder = self.statement_of[expression]
        return isinstance(holder, nodes.Invoke) and holder.call is expression

    @cached_property
    def duplicates(self) -> dict[Expression, list[Expression]]:
        """Maps each value or vector to all those that are written the same way, itself included."""
        groups = defaultdict(list)
        for expression in (*self.values, *self.vectors):
            groups[self.fingerprints.of_expression(expression)].append(expression)
        return {expression: group for group in groups.values() for expression in group}

    @cached_property
    def sizes(self) -> dict[Expression, int]:
        sizes: dict[Expression, int] = {}
        for expression in reversed(self.statement_of):
            sizes[expression] = 1 + sum(sizes[operand] for operand in walk.operands(expression))
        return sizes

    @cached_property
    def halfway(self) -> dict[Expression, Expression]:
        return halfway_down(list(self.expressions), walk.operands)

    @cached_property
    def calls(self) -> dict[nodes.Routine, list[nodes.Call]]:
        calls: dict[nodes.Routine, list[nodes.Call]] = {routine: [] for routine in self.program.routines}
        for expression in self.expressions:
            if isinstance(expression, nodes.Call):
                calls[expression.routine].append(expression)
        return calls

    @cached_property
    def variables(self) -> dict[Variable, Scope]:
        """Maps each variable, parameter and result to its scope."""
        variables: dict[Variable, Scope] = {}
        for scope, declarations in scopes(self.program):
            everything = [*scope.parameters, scope.result, *declarations] if scope else declarations
            variables |= {declared: scope for declared in everything if isinstance(declared, Variable)}
        return variables

    @cached_property
    def mentions(self) -> dict[Variable, list[nodes.Name]]:
        mentions: dict[Variable, list[nodes.Name]] = {variable: [] for variable in self.variables}
        for expression in self.expressions:
            if isinstance(expression, nodes.Name):
                mentions[expression.variable].append(expression)
        return mentions

    @cached_property
    def unused(self) -> dict[Declaration | nodes.Label, None]:
        marked = [statement.label for statement in self.statements if isinstance(statement, nodes.Mark)]
        wanted = {statement.label for statement in self.statements if isinstance(statement, nodes.Goto)}
        labels = [label for label in marked if label not in wanted]
        return dict.fromkeys([*Rewriter(self.program, Edit()).find_unused(), *labels])

    @cached_property
    def executed(self) -> set[Statement]:
        return {statement for run in self.subject.executions for statement in run.executed}

    def observed(self, expression: Expression) -> list[Number]:
        """Return the values that an expression took, input by input. A long run records none."""
        return [value for run in self.subject.executions for value in run.values.get(expression, ())]

    def observed_lanes(self, vector: Expression) -> list[tuple[Number, ...]]:
        return cast(list[tuple[Number, ...]], self.observed(vector))

    @cached_property
    def read_tokens(self) -> dict[Place, ReadTokens]:
        """Maps each target of a `read` to the tokens that it takes from each input."""
        reads = [statement for statement in self.statements if isinstance(statement, nodes.Read)]
        inputs = self.subject.inputs
        read_tokens: dict[Place, list[list[str]]] = {
            target: [[] for _ in inputs] for read in reads for target in read.targets
        }
        for index, text in enumerate(inputs):
            if reads and text.strip():
                traced = HookedRun(self.program, text, self.step_budget)
                traced.run()
                for target, token in traced.taken:
                    read_tokens[target][index].append(token)
        return dict(read_tokens)


def is_implicit(expression: Expression) -> bool:
    return isinstance(expression, nodes.Convert) and expression.style is nodes.Conversion.IMPLICIT


def halfway_down(tree: Sequence[Node], parts: Callable[[Node], Sequence[Node]]) -> dict[Node, Node]:
    """Map each large node to a descendant of at most half its size, found by following the largest parts.

    With this, a pass can halve a long chain of operators or of `else if`s in one edit. `tree` lists every
    node before its parts. The time is linear.
    """
    sizes: dict[Node, int] = {}
    for node in reversed(tree):
        sizes[node] = 1 + sum(sizes[part] for part in parts(node))
    largest = {node: max(parts(node), key=sizes.__getitem__) for node in tree if sizes[node] > 1}
    halfway: dict[Node, Node] = {}
    for node in tree:
        if sizes[node] > _LARGEST_NOT_TO_HALVE:
            distant = halfway.get(node, node)
            while 2 * sizes[distant] > sizes[node]:
                distant = largest[distant]
            halfway[node] = distant
            if sizes[largest[node]] > _LARGEST_NOT_TO_HALVE:
                halfway[largest[node]] = distant
    return halfway


Pass: TypeAlias = Callable[[View], Iterable[Proposal]]
