"""Released names of productions and features that now have another. Each keeps working for good."""

PRODUCTION_ALIASES = {
    "plain_hazard": "used_trap",
    "unused_hazard": "unused_trap",
    "two_hazards": "two_traps",
    "hazard_after_its_twin": "trap_after_duplicate",
    "hazard_in_loop": "trap_in_loop",
    "hazard_in_a_callee": "trap_in_callee",
    "dormant_hazard": "unreached_trap",
    "averted_peril": "averted_trap",
    "snared_operation": "probed_operation",
    "snared_counter": "probed_counter",
    "snared_variable": "probed_variable",
    "exercise": "operator_sweep",
    "twin_family": "duplicate_family",
    "integer_twin": "integer_duplicate",
    "float_twin": "float_duplicate",
    "boolean_twin": "boolean_duplicate",
    "twin_pair": "duplicate_pair",
    "twins_on_arms": "duplicates_on_arms",
    "commuted_twin": "commuted_duplicate",
    "chain_of_twins": "chain_of_duplicates",
    "integer_tower": "deep_integer",
    "float_tower": "deep_float",
    "tangle": "random_jumps",
}
FEATURE_ALIASES = {"twins": "duplicates"}
