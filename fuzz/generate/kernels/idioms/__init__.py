"""Idioms: code that people write and optimizers match, kept as Mica text with holes."""
