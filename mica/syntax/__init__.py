"""Source text to typed tree, and back."""
