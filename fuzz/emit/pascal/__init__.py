"""Prints a flat program as Free Pascal."""
