"""From the typed tree to the IR of O0: variables live in memory and every check stays."""

from mica.ir.lower.program import lower

__all__ = ["lower"]
