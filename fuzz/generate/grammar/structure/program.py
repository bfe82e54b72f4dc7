"""A program from the grammar: globals, routines, a main body, its state printed, and perhaps traps."""

from fuzz.generate.core.builder import Builder
from fuzz.generate.core.profile import Profile
from fuzz.generate.grammar.productions.calls import call_statement
from fuzz.generate.grammar.productions.opportunities import closing_duplicate, with_opportunity
from fuzz.generate.grammar.structure import routines
from fuzz.generate.grammar.structure.declarations import declare_globals, initialize, read_input_variables
from fuzz.generate.grammar.structure.ending import Ending, build_ending
from fuzz.generate.grammar.transforms.jumps import add_jumps
from fuzz.generate.grammar.transforms.observe import print_variables
from mica.tree import nodes, walk
from mica.tree.nodes import Statement


def build_program(b: Builder, profile: Profile) -> tuple[nodes.Program, Ending | None]:
    size = profile.size
    program = nodes.Program("Generated", b.scope.declarations, [])
    shared = declare_globals(b, size)
    start = initialize(b, shared)
    ending = None
    if "traps" in b.features:
        ending = build_ending(b, shared, max(2, min(size // 6, 2 * profile.inputs)))
    last = ending.statements if ending else []

    def written(*bodies: list[Statement]) -> int:
        lists = [*bodies, *(routine.body for routine in program.routines)]
        return sum(1 for body in lists for _ in walk.statements(body))

    # The trap statements are many and small, and would crowd out the rest if they counted in full.
    size += written(last) // 3
    # Only a routine's variables become SSA values, so routines get the larger part.
    share = written() + (size - written(last)) * b.between(40, 70) // 100 if "routines" in b.features else 0
    if share - written() > 10 and b.chance(50):
        routines.declare_routines(b, shared, b.between(1, 3), small=True)
    while (left := share - written()) > 4:
        routines.declare_routines(b, shared, min(left - 3, b.between(8, 24)), small=False)

    body = with_opportunity(b, max(size // 12, size - written(start, last) - 3))
    for callee in reversed(b.callees):
        if not callee.called:
            body.insert(b.choices.below(len(body) + 1), call_statement(b, callee))
    if "goto" in b.features and b.chance(25):
        add_jumps(b, body)
    changed = [variable for variable in shared if variable in b.changed] or shared[:1]
    state = print_variables(b, dict.fromkeys([*changed, *b.scope.unobserved]))
    closing = closing_duplicate(b, size)
    program.body = [*read_input_variables(b), *start, *body, *state, *last, *closing]
    # Variables are declared as they are needed, and read better together, before the routines.
    program.declarations.sort(key=lambda declared: isinstance(declared, nodes.Routine | nodes.Forward))
    return program, ending
