"""Importing this adds every production to the grammar.

Their order decides which program a seed gives. Each module stands after those whose productions it imports,
so the order is the one written here.
"""

# isort: off
from fuzz.generate.grammar.productions import integers, floats, booleans, ranges, trap_expressions  # noqa: F401
from fuzz.generate.grammar.productions import statements, branches, calls, redundancy, loops  # noqa: F401
from fuzz.generate.grammar.productions import trap_statements, pressure, guards  # noqa: F401
from fuzz.generate.grammar.productions import irreducible, effects, opportunities  # noqa: F401
from fuzz.generate.kernels import expressions, loops as free_loops, flow  # noqa: F401
from fuzz.generate.kernels import call_graphs, control, indices, pressure as many_values  # noqa: F401
from fuzz.generate.kernels.idioms import productions  # noqa: F401
from fuzz.generate.kernels.vectors import productions as vector_productions  # noqa: F401
from fuzz.generate.nests import elements, statements as nest_statements, loops as nest_loops  # noqa: F401
from fuzz.generate.nests import affine_steps, bits, records  # noqa: F401

# isort: on
from fuzz.generate.core.grammar import PRODUCTIONS

PRODUCTION_NAMES = tuple(PRODUCTIONS)
