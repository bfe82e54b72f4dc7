"""The productions. Importing a module adds its productions to the grammar.

Their order decides which program a seed gives. Each module stands after those whose productions it imports,
so the order is the one written here.
"""

# isort: off
from fuzz.generate.productions import integers, floats, booleans, ranges, hazards  # noqa: F401
from fuzz.generate.productions import statements, branches, calls, redundancy, loops, perils  # noqa: F401
from fuzz.generate.productions import pressure, guards, snares, tangles, exercises, effects  # noqa: F401
from fuzz.generate.productions import opportunities  # noqa: F401

# isort: on
from fuzz.generate.grammar import PRODUCTIONS

PRODUCTION_NAMES = tuple(PRODUCTIONS)
