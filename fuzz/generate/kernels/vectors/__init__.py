"""Kernels of operations on vectors."""
