"""LLVM itself as the compiler under test, given Mica's IR and random pipelines of passes."""
