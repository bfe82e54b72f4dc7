"""`run --focus`: aims a campaign at the lines of Mica that have changed."""
