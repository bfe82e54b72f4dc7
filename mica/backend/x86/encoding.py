"""Encodes one instruction with iced-x86. Programs repeat themselves, so the bytes are cached."""

import functools
from collections.abc import Callable
from typing import Any

import iced_x86
from iced_x86 import Code, Encoder, Instruction, MemoryOperand

from mica.backend.x86.operands import RCX, Memory, Place, Register, fits_32_bits


class EncodingError(Exception):
    """The backend asked for an instruction that x86-64 does not have."""


_NONE = iced_x86.Register.NONE
_WITHOUT_OPERANDS: dict[str, Callable[[], Instruction]] = {
    "ret": lambda: Instruction.create(Code.RETNQ),
    "cdq": lambda: Instruction.create(Code.CDQ),
    "cqo": lambda: Instruction.create(Code.CQO),
    "rep movsb": lambda: Instruction.create_rep_movsb(64),
    "rep stosb": lambda: Instruction.create_rep_stosb(64),
}


@functools.lru_cache(maxsize=1 << 15)
def encode(
    mnemonic: str,
    size: int = 8,
    target: Place | None = None,
    source: Place | int | None = None,
    width: int = 0,
) -> bytes:
    """`size` is that of the operands in bytes, unless the source has a `width` of its own."""
    if target is None:
        return _bytes(_WITHOUT_OPERANDS[mnemonic]())
    operands = [_operand(target, size)]
    if source is not None:
        if mnemonic == "imul" and isinstance(source, int):
            operands *= 2
        operands.append(_operand(source, width or size))
    code = _find_code(mnemonic, tuple(spellings for _, spellings, _ in operands))
    if code is None:
        raise EncodingError(f"there is no {8 * size}-bit instruction `{mnemonic} {target}, {source}`")
    create = getattr(Instruction, "create_" + "_".join([kind for kind, _, _ in operands]))
    return _bytes(create(code, *[value for _, _, value in operands]))


@functools.cache
def encode_branch(mnemonic: str) -> bytes:
    """A jump or a call. It ends in a 32-bit distance, which is for the assembler to fill in."""
    return _bytes(Instruction.create_branch(getattr(Code, f"{mnemonic.upper()}_REL32_64"), 0))


def _bytes(instruction: Instruction) -> bytes:
    encoder = Encoder(64)
    encoder.encode(instruction, 0)
    return encoder.take_buffer()


def _operand(operand: Place | int, size: int) -> tuple[str, tuple[str, ...], Any]:
    """iced-x86's view of an operand: its kind, how a code's name may spell it, and its value."""
    bits = 8 * size
    if isinstance(operand, Register):
        name = _register(operand, size)
        if operand.is_float:
            return "reg", ("XMM", "XMMM64", "XMMM128"), name
        return "reg", (f"R{bits}", f"RM{bits}", *(["CL"] if operand is RCX and size == 1 else [])), name
    if isinstance(operand, Memory):
        base, displacement, index, scale = operand
        memory = MemoryOperand(
            _register(base, 8) if base else iced_x86.Register.RIP,
            _register(index, 8) if index else _NONE,
            scale,
            displacement,
            1 if displacement or not base else 0,
        )
        return "mem", (f"RM{bits}", "M", "XMMM64", "XMMM128"), memory
    if not fits_32_bits(operand):
        return "i64", ("IMM64",), operand
    full = f"IMM{min(bits, 32)}"
    if -128 <= operand <= 127:
        return "i32", ("IMM8", full), operand
    return "i32", (full,), operand


def _register(register: Register, size: int) -> Any:
    return getattr(iced_x86.Register, register.names[size])


@functools.cache
def _find_code(mnemonic: str, spellings: tuple[tuple[str, ...], ...]) -> Any:
    names = [mnemonic.upper()]
    for choices in spellings:
        names = [f"{name}_{choice}" for name in names for choice in choices]
    return next((getattr(Code, name) for name in names if hasattr(Code, name)), None)
