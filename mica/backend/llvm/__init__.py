"""The LLVM backend: LLVM IR as text, compiled and loaded through llvmlite."""

from mica.backend.llvm.compiler import assembly, compile_module, llvm_text
from mica.backend.llvm.toolchain import PASSES, InvalidModule

__all__ = ["PASSES", "InvalidModule", "assembly", "compile_module", "llvm_text"]
