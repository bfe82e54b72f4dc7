"""A differential fuzzer for optimizing compilers."""
