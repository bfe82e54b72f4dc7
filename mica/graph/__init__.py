"""Algorithms on directed graphs that know nothing of any IR."""
