"""Gathers what the maintainers of a compiler need: a small test, its command, and what is known of the bug.

`failure` does so for a wrong build or run, and `lost_call` for a lost optimization. docs/reports.md shows
the result.
"""
