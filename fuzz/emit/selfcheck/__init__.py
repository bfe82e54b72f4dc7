"""Turns one run of a flat program into a small test that checks itself, for a bug report.

A test is a flat program without input or output. It ends with status 0 if it is compiled right, and
reaches a failing `Stop` if it is not. `checks` makes tests from a run, `edits` proposes smaller ones, and
`c` and `go` print them in several styles. `search` keeps whatever still shows the bug.

No step can bring in undefined behaviour. The reference interpreter runs each edited test, which must pass
without a trap, and a style changes only how the test is spelled.
"""
