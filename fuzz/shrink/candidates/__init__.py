"""What a pass sees of the best case, and how its edit becomes a candidate to test."""
