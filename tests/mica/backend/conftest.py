import pytest

from mica.backend import llvm, x86
from mica.ir.parser import parse_module
from mica.ir.verify import verify

COMPILERS = {
    "x86": lambda module: x86.compile_module(module, check_allocation=True),
    "unicorn": lambda module: x86.compile_module(module, emulate=True),
    "llvm-O0": lambda module: llvm.compile_module(module, "O0"),
    "llvm-O3": lambda module: llvm.compile_module(module, "O3"),
}


@pytest.fixture(params=COMPILERS)
def compile_module(request):
    return COMPILERS[request.param]


@pytest.fixture
def compile_ir(compile_module):
    def compile_text(text):
        module = parse_module(text)
        verify(module)
        return compile_module(module)

    return compile_text
