"""The linker on objects for both architectures, whichever one the host has."""

import ctypes
import struct

import pytest
import unicorn
from llvmlite import binding
from unicorn import arm64_const, x86_const

from mica.backend.llvm import toolchain
from mica.backend.llvm.linker import LinkError, link
from mica.backend.llvm.loader import LinkedCode
from mica.runtime.area import Area

LIBRARY = "define double @twice(double %x) { %y = fadd double %x, %x\n ret double %y }"
CLIENT = """
    @answer = external global double
    @table = private constant [2 x double] [double 1.25, double 20.5]
    declare double @twice(double)
    define void @start() nounwind {
      %first = load volatile double, ptr getelementptr (double, ptr @table, i64 1)
      %sum = fadd double %first, 0.123456789
      %result = call double @twice(double %sum)
      store double %result, ptr @answer
      ret void
    }"""
PROCESSORS = {
    "x86_64": (unicorn.UC_ARCH_X86, unicorn.UC_MODE_64, [x86_const.UC_X86_REG_RSP]),
    "aarch64": (unicorn.UC_ARCH_ARM64, 0, [arm64_const.UC_ARM64_REG_SP, arm64_const.UC_ARM64_REG_LR]),
}
STACK, STACK_BYTES = 0x10000, 0x1000


def object_file(text, architecture):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target = binding.Target.from_triple(f"{architecture}-unknown-linux-gnu")
    with binding.parse_assembly(text) as module:
        return target.create_target_machine(reloc="pic", codemodel="small").emit_object(module)


@pytest.mark.parametrize("architecture", PROCESSORS)
def test_code_reaches_its_constants_an_imported_routine_and_imported_data(architecture):
    data = Area(8)
    library, imports = link(object_file(LIBRARY, architecture), {}.__getitem__)
    imports["answer"] = data.address
    client, exports = link(object_file(CLIENT, architecture), imports.__getitem__)

    family, mode, registers = PROCESSORS[architecture]
    processor = unicorn.Uc(family, mode)
    for area in (data, library, client):
        processor.mem_map_ptr(area.address, area.size, unicorn.UC_PROT_ALL, area.address)
    # One address serves as the stack pointer and as the return address, in a register or on the stack.
    end = STACK + STACK_BYTES // 2
    processor.mem_map(STACK, STACK_BYTES)
    processor.mem_write(end, struct.pack("<Q", end))
    for register in registers:
        processor.reg_write(register, end)
    processor.emu_start(exports["start"], end)
    assert ctypes.c_double.from_address(data.address).value == 2 * (20.5 + 0.123456789)


def test_an_unknown_symbol_is_an_exception():
    with toolchain.parsed(CLIENT) as module:
        elf = toolchain.machine(toolchain.FAST).emit_object(module)
    with pytest.raises(LinkError, match="needs 'twice'"):
        LinkedCode(elf, {"answer": 0})
