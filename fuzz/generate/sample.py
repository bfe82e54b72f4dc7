"""From a seed to a program with its inputs: from the grammar, or of kernels, nests or vectors."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, partial

import fuzz.generate.all_productions  # noqa: F401
from fuzz.generate.core.builder import Builder
from fuzz.generate.core.choices import Choices, SeededChoices
from fuzz.generate.core.dry_run import with_lines
from fuzz.generate.core.grammar import Symbol
from fuzz.generate.core.profile import Profile
from fuzz.generate.core.swarm import draw_swarm, has_feature
from fuzz.generate.damage.copies import damaged_copies
from fuzz.generate.grammar.inputs import choose_inputs
from fuzz.generate.grammar.structure.program import build_program
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.packing import pack, runs_of
from fuzz.generate.kernels.program import choose_kernels, kernel_weights
from fuzz.generate.nests.program import build_nests, nest_count
from fuzz.generate.pass_orders import draw_pass_order
from fuzz.generate.seeds import PERIOD, gives_nests, gives_vectors, kernel_number, screening_seeds
from fuzz.subject import Source, Subject
from mica.reference.interpreter import Execution
from mica.syntax.printer import Style, print_program
from mica.tree import nodes


@dataclass(eq=False, repr=False)
class Sample(Subject):
    """A generated program, with what the generator knows of it."""

    productions: Counter[str] = field(default_factory=Counter)
    damage_seed: int | None = None
    mutations: tuple[str, ...] = ()
    """For a variation: the names of the mutations that made it from its parent, in order."""
    kernels: int = 0
    nests: int = 0
    invalid_texts: int = 0
    """How many texts were written for it and thrown away, because they were not valid Mica."""
    shapes: tuple[int, ...] = ()
    """The numbers of the two-operator expressions that it holds."""
    expected: tuple[Execution, ...] | None = None
    """For a program of kernels: the outcome on each input, put together from the reference's calls."""

    @cached_property
    def damaged(self) -> list[Source]:
        """For a share of programs: copies of the text for the front end, most of them invalid."""
        if self.damage_seed is None:
            return []
        texts = damaged_copies(self.text, SeededChoices(self.damage_seed))
        return [Source(text, self.inputs[:_INPUTS_OF_DAMAGED], (), self.source.seed) for text in texts]


_INPUTS_OF_DAMAGED = 8


def generate(seed: int, profile: Profile | None = None) -> Sample:
    """The same seed, profile and build give the same program and inputs."""
    profile = profile or Profile()
    if gives_nests(seed, profile):
        return sample_of_nests(SeededChoices(seed), profile, seed)
    if gives_vectors(seed, profile):
        return build_sample(SeededChoices(seed), profile, seed % PERIOD, seed, Symbol.VECTOR_KERNEL)
    return build_sample(SeededChoices(seed), profile, kernel_number(seed, profile), seed)


def sample_of_nests(choices: Choices, profile: Profile, seed: int | None = None) -> Sample:
    sample = _printed(*build_nests(choices, profile), seed)
    sample.nests = nest_count(profile)
    return sample


def screened_samples(seed: int, profile: Profile) -> list[Sample]:
    """The extra programs of kernels that go with a campaign's program. The reference is not run again."""
    if "nests" in profile.always or not kernel_weights(profile):
        return []
    samples = [generate(each, profile) for each in screening_seeds(seed, profile)]
    for sample in samples:
        if sample.expected:
            sample.executions = sample.expected
    return samples


def build_sample(
    choices: Choices,
    profile: Profile,
    number: int | None,
    seed: int | None = None,
    symbol: Symbol = Symbol.KERNEL,
) -> Sample:
    """The program of kernels with this number. Without a number or any kernel, one from the grammar."""
    if number is not None and kernel_weights(profile, symbol):
        maker = Maker(choices, profile)
        if kernels := choose_kernels(maker, number, symbol):
            sample = _printed(maker, pack([*kernels]), runs_of([*kernels.values()]), seed)
            sample.kernels, sample.invalid_texts = len(kernels), maker.invalid_texts
            parts = (part for kernel in kernels for part in kernel.parts)
            sample.shapes = tuple(part.shape for part in parts if part.shape is not None)
            # These runs lack the values that a full judgement needs, so only screening may use them.
            sample.expected = sample.executions
            del sample.executions
            return sample
    b = Builder(choices, draw_swarm(choices, profile))
    program, ending = build_program(b, profile)
    return _printed(b, program, choose_inputs(b, program, profile.inputs, ending), seed)


def _printed(b: Builder, program: nodes.Program, runs: dict[str, Execution], seed: int | None) -> Sample:
    """Prints the program, and draws the kinds of test that it gets besides the levels."""
    choices = b.choices
    has = partial(has_feature, choices, b.swarm.profile)
    # Layout and damage are many small draws of no interest to Hypothesis, so each takes just a seed.
    style = Style(SeededChoices(choices.below(1 << 32))) if has("layout") else None
    passes = draw_pass_order(choices) if has("pass_orders") else ()
    sample = Sample(
        Source(print_program(program, style), tuple(runs), passes, seed), program, productions=b.used
    )
    sample.damage_seed = choices.below(1 << 32) if has("damage") else None
    sample.executions = with_lines(runs.values())
    return sample
