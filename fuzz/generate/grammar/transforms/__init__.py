"""Changes to code that is already built: duplicates, outlined calls, jumps and output."""
