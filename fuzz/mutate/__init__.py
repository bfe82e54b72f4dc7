"""Makes variations of a program: a few mutations, with inputs on which they show."""

from fuzz.mutate.variation import vary

__all__ = ["vary"]
