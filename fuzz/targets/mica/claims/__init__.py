"""Runs the IR, and holds what the compiler believes about it to what happens.

A wrong belief does harm only where a pass happens to act on it, but it is wrong in most runs.
"""
