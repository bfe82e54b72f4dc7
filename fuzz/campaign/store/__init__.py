"""A campaign's folder: the journal, and the cases and reports that are written from it."""
