"""The compiler's work as a user sees it: the analyses of `mica analyze`, and the account of a compilation."""
