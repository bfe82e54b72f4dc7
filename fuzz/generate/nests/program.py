"""A whole program of nests: it reads its inputs, fills its arrays, calls each nest and prints checksums."""

from fuzz.edit.build import binary, when
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.dry_run import OnTrap, dry_run
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.core.profile import Profile
from fuzz.generate.core.swarm import draw_swarm
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.data import Data
from fuzz.subject import FUZZING_STEPS
from mica.reference.interpreter import Execution
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Statement, Variable
from mica.tree.types import INT32

_STATEMENTS_PER_NEST = 6
_STEPS_OF_A_SECTION = FUZZING_STEPS * 2 // 3
"""The nests are split into sections, and each run does one. A section this long gets no more nests."""
_RUNS = 3
"""The most inputs that a section gets. They are few, since every run fills and checks the arrays."""


def nest_count(profile: Profile) -> int:
    return max(round(profile.size / _STATEMENTS_PER_NEST), 1)


def build_nests(choices: Choices, profile: Profile) -> tuple[Builder, nodes.Program, dict[str, Execution]]:
    """Returns the program with its builder, and its run on each input."""
    data = Data(choices, draw_swarm(choices, profile, of_nests=True), min(profile.inputs, _RUNS))
    nests = nest_count(profile)
    sections: list[list[Statement]] = []
    calls: list[Statement] = []
    for number in range(1, nests + 1):
        calls += _nest(data)
        if number == nests or data.steps > _STEPS_OF_A_SECTION:
            sections.append([*data.fill(), *calls, *data.check(data.arrays)])
            data.arrays, data.steps, calls = [], 0, []
    rows = [" ".join(repr(values[run]) for values in data.inputs.values.values()) for run in range(data.runs)]
    targets: list[nodes.Place] = [rules.name(each) for each in data.inputs.variables]
    body = sections[0]
    if len(sections) > 1:
        selector = data.declare(INT32, "section")
        targets.insert(0, rules.name(selector))
        rows = [f"{number} {row}" for number in range(len(sections)) for row in rows]
        body = [when(binary(selector, "=", number), section) for number, section in enumerate(sections)]
    program = nodes.Program("Nests", data.outermost, [*([nodes.Read(targets)] if targets else []), *body])
    # Types come first, then variables and then procedures.
    program.declarations.sort(key=lambda each: (isinstance(each, nodes.Routine), isinstance(each, Variable)))
    inputs = tuple(dict.fromkeys(rows))
    runs = dry_run(program, inputs, OnTrap.REWRITE)
    # Rarely a section's last nest takes it past the reference's budget. Then another program is drawn.
    return (data, program, runs) if len(runs) == len(inputs) else build_nests(choices, profile)


def _nest(data: Data) -> list[Statement]:
    """Builds a nest. Returns its call, after a checksum of the earlier results that it may overwrite."""
    nest = Nest(data)
    body = nest.expand(Symbol.NEST, False)
    call = nest.finish([*nest.start, *body, *nest.memory.copied_back()])
    checks = data.check(nest.memory.changed)
    for array in nest.memory.changed:
        data.mark_written(array)
    return [*checks, call]
