"""Lower bounds for a fresh program's counters, from the program and the optimizer's stated rules."""
