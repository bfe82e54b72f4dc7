"""Analyzes the best case for the passes, and turns their edits into candidates to test."""
