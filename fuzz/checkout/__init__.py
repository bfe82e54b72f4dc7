"""The copy of mica-fuzz that is running: its version, the digests of its source, and its git history."""
