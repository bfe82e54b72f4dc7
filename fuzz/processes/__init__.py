"""Child processes: starting them, measuring them, and making sure that they end and leave no files."""
