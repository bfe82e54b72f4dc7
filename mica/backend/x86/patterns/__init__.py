"""The instructions of each machine operation, wherever allocation has put its operands."""
