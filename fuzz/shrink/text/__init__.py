"""Shrinks what the tree does not hold: layout, comments, and text that does not parse."""
