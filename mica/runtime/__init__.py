"""Loads and runs machine code: events, traps and limits."""
