"""Shrinks a failing program. One object owns the predicate and the best case; passes only propose."""

from fuzz.shrink.failures import ShrunkFailure, shrink_failure
from fuzz.shrink.strategy import Shrunk, shrink

__all__ = ["Shrunk", "ShrunkFailure", "shrink", "shrink_failure"]
