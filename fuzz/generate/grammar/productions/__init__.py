"""The productions of the grammar, which write large programs of every construct."""
