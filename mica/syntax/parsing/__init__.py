"""The parser, a layer for each part of the grammar. `mica.syntax.parser` is the way in."""
