"""What a production of kernels works with."""

from collections.abc import Sequence

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.profile import Profile
from fuzz.generate.kernels.kernel import Holes, Kernel, needs_any, parse_kernel, program_text
from mica.syntax.errors import CompileError
from mica.tree.types import INTEGERS, Scalar

_TYPE_WEIGHTS = {"int32": 4, "int64": 3, "uint32": 2, "uint64": 2, "int8": 2, "uint8": 2}
"""The others have 1."""
_TYPES_PER_PROGRAM = 3
"""Kernels whose parameters have the same types share their `read`."""


class Maker:
    def __init__(self, choices: Choices, profile: Profile) -> None:
        self.choices, self.profile = choices, profile
        self.chance, self.pick, self.between = choices.chance, choices.pick, choices.between
        self.number = 0
        """Counts the kernels of the current production through a campaign, for a systematic walk."""
        allowed = [type for type in INTEGERS if type.name in profile.integer_types]
        self._allowed = [type for type in allowed for _ in range(_TYPE_WEIGHTS.get(type.name, 1))]
        self._types = choices.sample(self._allowed, _TYPES_PER_PROGRAM)

    def allows(self, feature: str) -> bool:
        return feature not in self.profile.never

    def holes(self, among: Sequence[Scalar] = INTEGERS) -> Holes:
        """For a new kernel, whose type is one of these: by preference one that the program has already."""
        usual, allowed = ([type for type in types if type in among] for types in (self._types, self._allowed))
        type = self.pick(usual or allowed or among)
        return Holes(self.choices, type, self.pick([each for each in INTEGERS if each is not type]))

    def kernel(self, code: str, holes: Holes) -> Kernel | None:
        """None if the code, whose holes are filled, is not valid or needs a feature that is left out."""
        text = program_text(code, holes)
        if needs_any(text, self.profile.never):
            return None
        try:
            return parse_kernel(text)
        except CompileError:
            return None
