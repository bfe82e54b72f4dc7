"""What a production of kernels works with."""

from collections.abc import Sequence

from fuzz.generate.core.choices import Choices
from fuzz.generate.core.profile import Profile
from fuzz.generate.kernels.kernel import (
    Holes,
    Kernel,
    is_simple,
    needs_any,
    parse_kernel,
    program_text,
    variants_code,
)
from mica.syntax.errors import CompileError
from mica.tree.types import INTEGERS, Scalar

_TYPE_WEIGHTS = {"int32": 4, "int64": 4, "uint32": 2, "uint64": 3, "int8": 2, "uint8": 2}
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
        return (
            self.variants([code], holes) if is_simple(code) else self._parsed(code, holes, of_variants=False)
        )

    def variants(self, codes: Sequence[str], holes: Holes, shapes: Sequence[int] = ()) -> Kernel | None:
        """One kernel of those of the simple codes that are valid. They share their inputs."""
        numbers = [at for at, code in enumerate(codes) if not needs_any(code, self.profile.never)]

        def together() -> Kernel | None:
            code = variants_code([codes[at] for at in numbers])
            return self._parsed(code, holes, of_variants=True) if numbers else None

        kernel = together()
        if kernel is None and len(numbers) > 1:
            numbers = [at for at in numbers if self.variants([codes[at]], holes)]
            kernel = together()
        if kernel and shapes:
            for variant, at in zip(kernel.variants, numbers, strict=True):
                variant.shape = shapes[at]
        return kernel

    def _parsed(self, code: str, holes: Holes, *, of_variants: bool) -> Kernel | None:
        text = program_text(code, holes)
        if needs_any(text, self.profile.never):
            return None
        try:
            return parse_kernel(text, of_variants=of_variants)
        except CompileError:
            return None
