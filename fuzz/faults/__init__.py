"""Planted compiler bugs, to measure the harness. Nothing here may import `mica`: it runs first."""
