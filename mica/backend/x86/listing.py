"""Prints an image as assembly text, by decoding the very bytes that would run."""

import re
import struct

from iced_x86 import Decoder, Formatter, FormatterSyntax, OpKind

from mica.backend.x86.assembler import Assembler


def listing(code: Assembler) -> str:
    image, instructions_end = code.finish()
    names: dict[int, list[str]] = {}
    for label in code.labels:
        names.setdefault(label.offset, []).append(label.name or f".L{label.offset:x}")
    formatter = Formatter(FormatterSyntax.INTEL)
    formatter.space_after_operand_separator = True
    formatter.hex_prefix, formatter.hex_suffix = "0x", ""
    lines = []
    for instruction in Decoder(64, image[:instructions_end]):
        lines += [f"{name}:" for name in names.get(instruction.ip, ())]
        text = formatter.format(instruction)
        if instruction.op_count and instruction.op0_kind == OpKind.NEAR_BRANCH64:
            text = f"{formatter.format_mnemonic(instruction)} {names[instruction.near_branch_target][0]}"
        elif instruction.is_ip_rel_memory_operand:
            text = re.sub(r"\[.*\]", f"[{names[instruction.ip_rel_memory_address][0]}]", text)
        lines.append(f"    {text}")
    for bits, label in code.floats.items():
        lines += [f"{label.name}:", f"    .double {struct.unpack('<d', bits)[0]!r}"]
    return "\n".join(lines) + "\n"
