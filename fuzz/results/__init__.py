"""What a campaign tested and found, as plain data. `campaign` makes it, and `report` shows it."""
