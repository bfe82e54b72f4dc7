"""Putting numbers, programs and compiler messages into the text of a report."""
