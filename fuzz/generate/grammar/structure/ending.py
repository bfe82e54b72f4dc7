"""The trap statements that end a program. A run can trap only once, so its input says how many to skip."""

from dataclasses import dataclass

from fuzz.edit.build import binary, when
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.scope import Purity
from fuzz.generate.grammar.productions.calls import call_statement
from fuzz.generate.grammar.productions.trap_statements import trap_statement
from fuzz.generate.grammar.structure import routines
from fuzz.generate.grammar.transforms.observe import print_variables
from mica.tree.nodes import Statement, Variable
from mica.tree.types import UINT8


@dataclass(frozen=True, slots=True)
class Ending:
    statements: list[Statement]
    """Runs may trap once they have reached the first of these."""
    trap_statements: list[Statement]
    selector: Variable
    """The input variable that says how many of the trap statements a run skips."""


def build_ending(b: Builder, shared: list[Variable], count: int) -> Ending:
    selector = b.from_input(UINT8, (0,)).variable
    trap_statements: list[Statement] = []

    def make_trap_statements() -> list[Statement]:
        b.wants_traps = True
        for number in range(count):
            b.budget = 1
            wanted = binary(selector, "<=", number)
            with b.shallow(1):
                trap_statements.append(when(wanted, trap_statement(b)))
        b.wants_traps = False
        b.notes.sealed.update(trap_statements)
        return list(trap_statements)

    if "routines" in b.features and b.chance(85):
        callee = routines.header(b, shared, Purity.ANY)
        routines.define(b, shared, callee, make_trap_statements, [], jumps=False)
        return Ending([call_statement(b, callee)], trap_statements, selector)
    before = dict(b.scope.unobserved)
    built = make_trap_statements()
    written = [variable for variable in b.scope.unobserved if variable not in before]
    return Ending(built + print_variables(b, written), trap_statements, selector)
