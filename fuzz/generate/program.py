"""A whole program: globals, routines, a main body, its state printed, and perhaps a perilous end."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from fuzz.generate.core.builder import Builder
from fuzz.generate.core.choices import Choices, SeededChoices
from fuzz.generate.core.profile import Profile
from fuzz.generate.core.swarm import draw_swarm
from fuzz.generate.damage.copies import damaged_copies
from fuzz.generate.pass_orders import draw_pass_order
from fuzz.generate.productions.calls import call_statement
from fuzz.generate.productions.opportunities import closing_duplicate, with_opportunity
from fuzz.generate.repair.dry_run import dry_run
from fuzz.generate.structure import routines
from fuzz.generate.structure.declarations import declare_globals, initialize, read_input_variables
from fuzz.generate.structure.ending import Ending, build_ending
from fuzz.generate.transforms.jumps import add_jumps
from fuzz.generate.transforms.observe import print_variables
from fuzz.subject import Source, Subject
from mica.syntax.printer import Style, print_program
from mica.tree import nodes, walk
from mica.tree.nodes import Statement


@dataclass(eq=False, repr=False)
class Sample(Subject):
    """A generated program. Its tree is the generator's own, so the reference does not rest on the parser."""

    productions: Counter[str] = field(default_factory=Counter)
    damage_seed: int | None = None

    @cached_property
    def damaged(self) -> list[Source]:
        """For a share of programs: copies of the text for the front end, most of them invalid."""
        if self.damage_seed is None:
            return []
        texts = damaged_copies(self.text, SeededChoices(self.damage_seed))
        return [Source(text, self.inputs, (), self.source.seed) for text in texts]


def generate(seed: int, profile: Profile | None = None) -> Sample:
    """The same seed, profile and version give the same program and inputs."""
    return build_sample(SeededChoices(seed), profile or Profile(), seed)


def build_sample(choices: Choices, profile: Profile, seed: int | None = None) -> Sample:
    b = Builder(choices, draw_swarm(choices, profile))
    program, ending = _program(b, profile)
    inputs = dry_run(b, program, profile.inputs, ending)
    # Layout and damage are many small draws of no interest to Hypothesis, so each takes just a seed.
    style = Style(SeededChoices(choices.below(1 << 32))) if "layout" in b.features else None
    passes = draw_pass_order(choices) if "pass_orders" in b.features else ()
    damage_seed = choices.below(1 << 32) if "damage" in b.features else None
    source = Source(print_program(program, style), tuple(dict.fromkeys(inputs)), passes, seed)
    return Sample(source, program, productions=b.used, damage_seed=damage_seed)


def _program(b: Builder, profile: Profile) -> tuple[nodes.Program, Ending | None]:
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

    # The perils are many and small, and would crowd out the rest if they counted in full.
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
    program.body = read_input_variables(b) + start + body + state + last + closing_duplicate(b, size)
    # Variables are declared as they are needed, and read better together, before the routines.
    program.declarations.sort(key=lambda declared: isinstance(declared, nodes.Routine | nodes.Forward))
    return program, ending
