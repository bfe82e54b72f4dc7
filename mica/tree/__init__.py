"""The typed tree: what the parser builds, and what the reference and the lowering read."""
