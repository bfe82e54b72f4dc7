"""The mutations, by what they change. Importing this package registers them all."""

from fuzz.mutate.mutations import (
    constants,
    control,
    expressions,
    intrinsics,
    memory,
    new_code,
    routines,
    types,
)

__all__ = ["constants", "control", "expressions", "intrinsics", "memory", "new_code", "routines", "types"]
