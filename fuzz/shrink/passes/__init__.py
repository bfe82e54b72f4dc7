"""Each pass looks at a `View` of the best case and yields edits, the most promising first."""
