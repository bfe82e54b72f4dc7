"""Runs campaigns: workers judge programs, and one coordinator keeps their results in a journal."""
