"""The order of the passes."""

from fuzz.shrink.candidates.view import Pass
from fuzz.shrink.passes import control, expressions, inputs, routines, state, statements, types, variables

# Each tier runs until it stalls. A gain in a later one leads back to the first.
OPENING: tuple[Pass, ...] = (
    inputs.keep_one_input,
    inputs.drop_passes,
    expressions.shorten_long_runs,
    statements.remove_unexecuted,
    variables.remove_unused,
    control.halve_nesting,
    statements.remove_output,
)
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
FINISH: tuple[Pass, ...] = (
    types.simplify,
    expressions.narrow_literals,
    expressions.plain_operators,
    inputs.narrow_inputs,
    statements.plain_spelling,
    variables.rename,
)
# Their edits rest on the whole program as it is, so after a success they look again.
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
    }
)
