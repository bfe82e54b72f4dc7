"""The builder for productions of kernels. They write text, and it parses that text."""

from collections.abc import Callable, Sequence

from fuzz.generate.core.builder import Builder
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.features import FEATURES, features_in
from fuzz.generate.core.profile import Profile
from fuzz.generate.core.swarm import Swarm
from fuzz.generate.kernels.holes import Holes
from fuzz.generate.kernels.kernel import Kernel, joined
from fuzz.generate.kernels.text import InvalidText, parse_kernel
from mica.tree.types import INTEGERS, Scalar

_TYPE_WEIGHTS = {"int32": 4, "int64": 4, "uint32": 2, "uint64": 3, "int8": 2, "uint8": 2}
"""How often each type is drawn. A type that is not listed has the weight 1."""
_TYPES_PER_PROGRAM = 3
"""A program's kernels have few types, because those with the same parameters can share their `read`."""


class Maker(Builder):
    def __init__(self, choices: Choices, profile: Profile) -> None:
        allowed = [type for type in INTEGERS if type.name in profile.integer_types]
        self._allowed = [type for type in allowed for _ in range(_TYPE_WEIGHTS.get(type.name, 1))]
        types = choices.sample(self._allowed, _TYPES_PER_PROGRAM)
        super().__init__(choices, Swarm(frozenset(FEATURES).difference(profile.never), types, profile))
        self.profile = profile
        self.number = 0
        """Counts the current production's kernels through a campaign, so that it takes its cases in turn."""
        self.invalid_texts = 0

    def allows(self, feature: str) -> bool:
        return feature in self.features

    def holes(self, among: Sequence[Scalar] = INTEGERS) -> Holes:
        """The holes of a new kernel of one of these types, by preference one that the program has."""
        usual, allowed = (
            [type for type in types if type in among] for types in (self.integer_types, self._allowed)
        )
        type = self.pick(usual or allowed or among)
        return Holes(self.choices, type, self.pick([each for each in INTEGERS if each is not type]))

    def kernel(
        self,
        code: str,
        holes: Holes,
        most_calls: int | None = None,
        parse: Callable[[str, Holes], Kernel] = parse_kernel,
    ) -> Kernel | None:
        """Fills and parses the code. Returns None if it is invalid, or needs a feature that is left out."""
        try:
            kernel = parse(holes.fill(code), holes)
        except InvalidText:
            self.invalid_texts += 1
            return None
        kernel.most_calls = most_calls
        never = self.profile.never
        return None if never and features_in(kernel.program, declared=True).intersection(never) else kernel

    def parts(self, codes: Sequence[str], holes: Holes, first_shape: int | None = None) -> Kernel | None:
        """One kernel with a part for each valid code. `first_shape` numbers their shapes."""
        kernels = []
        for at, code in enumerate(codes):
            if kernel := self.kernel(code, holes):
                kernel.parts[0].shape = None if first_shape is None else first_shape + at
                kernels.append(kernel)
        return joined(kernels)
