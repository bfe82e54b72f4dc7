"""Lists the shrinker's passes in the order in which they run."""

from fuzz.shrink.candidates.view import Pass
from fuzz.shrink.passes import (
    control,
    expressions,
    inputs,
    routines,
    state,
    statements,
    types,
    variables,
    vectors,
)

OPENING: tuple[Pass, ...] = (
    inputs.keep_one_input,
    inputs.drop_passes,
    expressions.shorten_long_runs,
    statements.remove_unexecuted,
    variables.remove_unused,
    control.halve_nesting,
    statements.remove_output,
)
"""These run once, at the start."""
TIERS: tuple[tuple[Pass, ...], ...] = (
    (
        statements.remove_needless,
        statements.remove_statements,
        statements.remove_items,
        variables.remove_unused,
        control.flatten,
    ),
    (
        routines.remove_parameters,
        state.cut_prefix,
        state.enter_routine,
        expressions.hoist_into_output,
        vectors.replace_by_part,
        expressions.replace_duplicates,
        state.read_instead,
        routines.inline,
        types.collapse,
        types.remove_fields,
        types.write_out_names,
    ),
    (
        inputs.keep_one_input,
        inputs.drop_inputs,
        inputs.drop_passes,
        variables.substitute,
        statements.write_directly,
        statements.write_operands,
        state.read_together,
        expressions.regroup,
        control.simplify,
        vectors.halve_lanes,
        vectors.make_splats,
        expressions.replace_singly,
        state.read_subexpressions,
        state.enter_block,
        routines.simplify_signatures,
        routines.promote_locals,
        variables.merge,
        variables.move,
        variables.drop_orderings,
        statements.join_neighbours,
        statements.remove_calls,
        types.unify,
    ),
)
"""A tier runs only when the earlier ones gain nothing. Any gain leads back to the first tier."""
FINISH: tuple[Pass, ...] = (
    types.simplify,
    expressions.narrow_literals,
    expressions.plain_operators,
    vectors.zero_lanes,
    inputs.narrow_inputs,
    statements.plain_spelling,
)
"""These make the case plainer, once the tiers gain nothing. Renaming follows them."""
ONE_AT_A_TIME = frozenset(
    {
        inputs.keep_one_input,
        control.halve_nesting,
        state.cut_prefix,
        state.enter_routine,
        state.enter_block,
        routines.inline,
        routines.simplify_signatures,
        statements.write_directly,
        statements.write_operands,
        state.read_together,
        expressions.regroup,
        statements.join_neighbours,
        variables.substitute,
        variables.merge,
        variables.move,
        types.collapse,
        types.unify,
        types.simplify,
        vectors.halve_lanes,
        vectors.zero_lanes,
    }
)
"""One edit of these passes may invalidate their others, so they start afresh after each success."""
