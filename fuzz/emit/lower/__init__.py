"""Rewrites a flat program until it holds only what an emitter's language has.

Each lowering takes a program and gives a new one with the same meaning. None changes the nodes that it is
given, which other targets share. Call them under `deep_recursion`.
"""

from collections.abc import Callable
from functools import partial
from operator import call

from fuzz.emit.emitter import Ability, Emitter
from fuzz.emit.flat import FlatProgram
from fuzz.emit.lower import (
    boxes,
    checks,
    control,
    copies,
    goto,
    indices,
    intrinsics,
    structure,
    support,
    traps,
)

Ask = Callable[..., bool]
"""Calls a method of the emitter with the arguments after it."""


def lower(program: FlatProgram, emitter: Emitter, ask: Ask = call) -> FlatProgram:
    """The order matters, since a lowering may bring in any construct that a later one removes.

    The emitter's methods are called through `ask`, so that a caller can catch their exceptions.
    """
    has = emitter.abilities
    if Ability.EXCEPTIONS in has:
        program = checks.guards_to_probes(program, partial(ask, emitter.checks_itself))
    if {"volatile", "atomic"} <= emitter.omitted_features:
        program = checks.without_accesses(program)
    spelling = program.spelling
    program = intrinsics.intrinsics_to_calls(
        program, lambda node: ask(emitter.has_intrinsic, node, spelling), partial(ask, emitter.has_vector)
    )
    program = support.with_support(program)
    if Ability.FORMATTING not in has:
        program = support.numbers_to_digits(program)
    if Ability.INDEX_RANGES not in has or Ability.REFERENCES not in has:
        program = indices.from_zero(program)
    if Ability.AGGREGATE_COPIES not in has:
        program = copies.copies_to_loops(program)
    if Ability.REFERENCES not in has:
        program = boxes.references_to_boxes(program)
    if Ability.EXCEPTIONS not in has:
        program = traps.traps_to_flag(program)
    if Ability.FOR not in has:
        program = control.for_to_while(program)
    if Ability.REPEAT not in has:
        program = control.repeat_to_while(program)
    if Ability.CASE not in has:
        program = control.case_to_if(program)
    if Ability.GOTO not in has or Ability.GOTO_INTO_BLOCKS not in has:
        program = goto.open_entered_statements(program)
    if Ability.GOTO not in has:
        program = structure.goto_to_blocks(program)
        if Ability.LABELED_BREAKS not in has:
            program = goto.labeled_breaks_to_flag(program)
    return program
