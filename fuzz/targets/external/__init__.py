"""Compilers that are commands, each described by a target file."""
