"""Variations of a given program: a few small changes, and new inputs beside its own."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fuzz.edit.copying import copy
from fuzz.edit.edit import Edit
from fuzz.edit.rewrite import Rewriter
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import Numbers, telling_values
from fuzz.generate.core.tokens import change_one_token
from fuzz.subject import FUZZING_STEPS, Source
from mica.reference.interpreter import Interpreter
from mica.semantics import rules
from mica.syntax.errors import CompileError
from mica.syntax.parser import parse
from mica.syntax.printer import print_program
from mica.tree import nodes, walk
from mica.tree.nodes import (
    COMPARISONS,
    Conversion,
    Expression,
    Function,
    Literal,
    Number,
    Operator,
    Statement,
)
from mica.tree.operators import ON_FLOATS, ON_INTEGERS
from mica.tree.types import BOOLEAN, FLOAT64, INTEGERS, Scalar

_TRIES = 12
_OWN_INPUTS = 8
_NEW_INPUTS = 32
_STEPS_FOR_INPUTS = 3 * FUZZING_STEPS
"""No further input is tried after these."""


def vary(base: Source, choices: Choices) -> tuple[nodes.Program, tuple[str, ...]]:
    """A valid program, and inputs on which the reference ends. If no change gives both, `base` itself."""
    for _ in range(_TRIES):
        text = base.text
        for _ in range(choices.pick((1, 1, 1, 2, 2, 3, 5, 0))):
            text = _changed(text, choices)
        program = parse(text)
        if inputs := _inputs(program, base.inputs, choices):
            return program, inputs
    return parse(base.text), base.inputs


def _changed(text: str, choices: Choices) -> str:
    """The text with one change that leaves it valid, if a few tries give one."""
    for _ in range(_TRIES):
        try:
            match choices.below(10):
                case 0 | 1 | 2 | 3:
                    changed = change_one_token(text, choices)
                case 4:
                    changed = _retyped(text, choices)
                case kind:
                    program = parse(text)
                    edit = (_edit_of_expression if kind < 8 else _edit_of_statement)(program, choices)
                    unused = Rewriter(program, Edit()).find_unused()
                    changed = print_program(Rewriter(program, edit).rewrite(unused))
            parse(changed)
        except (CompileError, rules.RuleError):
            continue
        if changed != text:
            return changed
    return text


def _retyped(text: str, choices: Choices) -> str:
    """One integer type becomes another throughout."""
    old = choices.pick(re.findall(r"\b(?:u?int\d+|integer)\b", text, re.IGNORECASE) or ["int32"])
    return re.sub(rf"\b{old}\b", choices.pick(INTEGERS).name, text)


def _values(program: nodes.Program) -> list[Expression]:
    bodies = (*(routine.body for routine in program.routines), program.body)
    return [node for body in bodies for node in walk.expressions_in(body) if isinstance(node.type, Scalar)]


def _literals(program: nodes.Program) -> list[Number]:
    return [node.value for node in _values(program) if isinstance(node, Literal) and node.type is not BOOLEAN]


def _edit_of_expression(program: nodes.Program, choices: Choices) -> Edit:
    """An expression gains or loses an operation, or becomes a constant or a copy of another."""
    values = [node for node in _values(program) if node.type.size]
    if not values:
        return Edit()
    old = choices.pick(values)
    type = old.type
    assert isinstance(type, Scalar)
    if type is BOOLEAN:
        return Edit(expressions={old: rules.unary(Function.NOT, copy(old))})
    other = copy(choices.pick([node for node in values if node.type is type]))
    constant = Literal(type, Numbers(choices, _literals(program)).any(type))
    operator = Operator(choices.pick(ON_FLOATS if type is FLOAT64 else ON_INTEGERS))
    options: list[Callable[[], Expression]] = [
        lambda: constant,
        lambda: constant if isinstance(old, Literal) else other,
        lambda: copy(choices.pick(walk.operands(old) or [other])),
        lambda: rules.binary(operator, copy(old), choices.pick((constant, other))),
        lambda: rules.binary(operator, choices.pick((constant, other)), copy(old)),
        lambda: rules.unary(choices.pick((Function.NEGATE, Function.ABS, Function.NOT)), copy(old)),
        lambda: rules.convert(Conversion.CAST, copy(old), choices.pick(INTEGERS)),
    ]
    if isinstance(old, nodes.Binary):
        options.append(lambda: nodes.Binary(type, old.operator, copy(old.right), copy(old.left)))
    return Edit(expressions={old: choices.pick(options)()})


def _edit_of_statement(program: nodes.Program, choices: Choices) -> Edit:
    """A statement goes, runs twice, moves, comes under a test, or has one of its values printed."""
    statements = [each for each in walk.program_statements(program) if not isinstance(each, nodes.Mark)]
    if not statements:
        return Edit()
    old, other = choices.pick(statements), choices.pick(statements)
    numbers = [
        node
        for node in walk.expressions_in([old])
        if isinstance(node.type, Scalar) and node.type.size and node.type is not BOOLEAN
    ]
    options: list[list[Statement]] = [[], [old, old]]
    if numbers:
        value = choices.pick(numbers)
        assert isinstance(value.type, Scalar)
        limit = Literal(value.type, Numbers(choices, _literals(program)).any(value.type))
        test = rules.binary(choices.pick(COMPARISONS), copy(value), limit)
        options += [nodes.If(test, [replace(old)], [])], [nodes.Write([copy(value)]), old]
        options.append([old, nodes.Write([copy(value)])])
    if not walk.bodies(other):
        options += [replace(other), old], [old, replace(other)]
    return Edit(statements={old: choices.pick(options)})


def _inputs(program: nodes.Program, own: tuple[str, ...], choices: Choices) -> tuple[str, ...]:
    literals, pools = _literals(program), dict[Scalar, list[Number]]()

    def draw(percent: int, type: Scalar) -> str | None:
        if not choices.chance(percent):
            return None
        if type not in pools:
            pools[type] = telling_values(choices, type, literals)
        return repr(choices.pick(pools[type]))

    trials = [(text, 0) for text in choices.sample(own, _OWN_INPUTS)]
    trials += [(choices.pick(own), choices.pick((25, 50, 100))) for _ in range(_NEW_INPUTS)]
    kept: dict[str, None] = {}
    steps = 0
    for text, percent in trials:
        run = _Run(program, text, partial(draw, percent))
        execution = run.run()
        if execution.outcome.limit is None:
            kept[" ".join(run.taken)] = None
        steps += execution.steps
        if steps > _STEPS_FOR_INPUTS or not run.taken:
            break
    return tuple(kept)


class _Run(Interpreter):
    """Reads the given input, but for the numbers that `replacement` gives others for."""

    def __init__(
        self, program: nodes.Program, text: str, replacement: Callable[[Scalar], str | None]
    ) -> None:
        super().__init__(program, text, FUZZING_STEPS)
        self.taken: list[str] = []
        self._replacement = replacement

    def next_token(self, target: nodes.Place, node: nodes.Read) -> str:
        assert isinstance(target.type, Scalar)
        given = super().next_token(target, node)
        self.taken.append(self._replacement(target.type) or given)
        return self.taken[-1]
