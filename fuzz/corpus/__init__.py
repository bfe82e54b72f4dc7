"""Corpus cases: how their files are read and written, and how they are checked, recorded and marked."""
