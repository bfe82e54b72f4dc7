"""Where the globals lie."""

from mica.ir.model import Module, Slot
from mica.runtime.workspace import GLOBALS_BYTES
from mica.tree.types import align


def place_globals(module: Module) -> tuple[dict[Slot, int], int]:
    """The offset of each global, and the size of them all."""
    offsets = {}
    end = 0
    for slot in module.globals:
        offsets[slot] = offset = align(end, slot.shape.alignment)
        end = offset + slot.shape.size
    if end > GLOBALS_BYTES:
        raise ValueError(f"the globals take {end} bytes, and there is room for {GLOBALS_BYTES}")
    return offsets, end
