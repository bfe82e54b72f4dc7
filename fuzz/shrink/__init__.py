"""Shrinks a failing program. Passes propose edits, and one `Search` tests them and keeps the best case."""

from fuzz.shrink.failures import ShrunkFailure, shrink_failure
from fuzz.shrink.search import Shrunk
from fuzz.shrink.strategy import shrink

__all__ = ["Shrunk", "ShrunkFailure", "shrink", "shrink_failure"]
