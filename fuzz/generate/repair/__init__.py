"""Runs a new program once, to choose its inputs and to mend code that traps early or never runs."""
