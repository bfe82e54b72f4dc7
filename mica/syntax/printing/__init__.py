"""The printer, a layer for each part of the grammar. `mica.syntax.printer` is the way in."""
