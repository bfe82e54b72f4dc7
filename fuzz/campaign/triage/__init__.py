"""Groups failures into findings, and chooses which of them to shrink."""
