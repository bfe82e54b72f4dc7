"""Damaged copies of a valid program's text, which test the front end."""
