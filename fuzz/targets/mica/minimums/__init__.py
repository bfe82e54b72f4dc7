"""Finds missed optimizations, by deriving lower bounds for the optimizer's counters from a program.

`derive` computes the bounds, and `check` compares the counters with them. docs/minimums.md has the rules.
"""
