"""An optimizing SSA compiler for Mica, a small Pascal-family language with no undefined behaviour."""
