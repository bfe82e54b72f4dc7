"""Runs the matrix, compares with the reference, and names the failure."""
