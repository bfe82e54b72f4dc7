"""Steers variations towards the branches of a compiler that few programs reach. See docs/guidance.md."""
