"""Prints programs as LLVM IR in SSA form. docs/llvm-ir.md describes the result."""
