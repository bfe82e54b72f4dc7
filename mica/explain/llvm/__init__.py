"""Reading LLVM IR for `mica analyze`."""
