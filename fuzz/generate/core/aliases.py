"""Released names of productions and features that now have another, or whose work another does.

Each keeps working for good.
"""

PRODUCTION_ALIASES = {
    "plain_hazard": "used_trap",
    "unused_hazard": "unused_trap",
    "two_hazards": "two_traps",
    "hazard_after_its_twin": "trap_after_duplicate",
    "hazard_in_loop": "trap_in_loop",
    "hazard_in_a_callee": "trap_in_callee",
    "dormant_hazard": "unreached_trap",
    "averted_peril": "averted_trap",
    "integer_twin": "integer_duplicate",
    "float_twin": "float_duplicate",
    "boolean_twin": "boolean_duplicate",
    "twin_pair": "duplicate_pair",
    "twins_on_arms": "duplicates_on_arms",
    "commuted_twin": "commuted_duplicate",
    "chain_of_twins": "chain_of_duplicates",
    "integer_tower": "deep_integer",
    "float_tower": "deep_float",
    "pure_call_twins": "pure_call_duplicates",
    "tangle": "random_jumps",
}
FEATURE_ALIASES = {"twins": "duplicates"}

FOLDED_PRODUCTIONS = {
    "exercise": ("two_operators", 90),
    "operations": ("larger_expression", 16),
    "immediates": ("one_operator", 26),
    "constant_operations": ("constant_expression", 22),
    "constant_comparison": ("constant_expression", 6),
    "nested_operators": ("two_operators", 22),
    "chained_literals": ("two_operators", 4),
    "between_integer_and_float": ("one_operator", 10),
    "identities": ("one_operator", 22),
    "twin_family": ("changed_idiom", 30),
    "related_tests": ("branching_values", 14),
    "tested_operand": ("idiom", 14),
    "conversion_chain": ("idiom", 26),
    "there_and_back": ("idiom", 6),
    "wrapped_around": ("larger_expression", 6),
    "merged_index": ("idiom", 10),
    "loop_past_the_end": ("free_loop", 8),
    "snared_operation": ("larger_expression", 30),
    "snared_counter": ("free_loop", 14),
    "snared_variable": ("branching_values", 8),
}
"""For each, the production of kernels that does its work, and the weight that it had by default."""
