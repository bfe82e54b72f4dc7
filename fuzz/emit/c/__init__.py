"""Prints a flat program as C11."""
