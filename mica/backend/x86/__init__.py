"""The x86-64 backend: selection, linear-scan allocation and emission."""

from mica.backend.x86.checker import InvalidAllocation
from mica.backend.x86.compiler import assembly, compile_module

__all__ = ["InvalidAllocation", "assembly", "compile_module"]
