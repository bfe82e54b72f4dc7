"""Copies and rewrites typed trees, for the generator and the shrinker."""
