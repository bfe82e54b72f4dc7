"""Mica's own cells, compiled and run in a sandbox process."""
