"""LLVM's `opt` as a target, with or without a plugin. It is a target file whose pipelines are drawn."""
