"""Random well-typed programs that end, with inputs for them."""

from fuzz.generate.sample import Sample, generate

__all__ = ["Sample", "generate"]
