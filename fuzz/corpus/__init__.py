"""The case file: read, write, record and check."""
