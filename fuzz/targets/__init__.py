"""What can be tested."""
