"""Runs the text of an LLVM module by LangRef's rules for poison and undefined behaviour.

It shares no code with the emitter, and refuses any instruction, flag or attribute that it does not know.
Where LangRef leaves a value open, as for a frozen poison or the bits of a NaN, it picks one at random. It is
stricter than LangRef: poison may not be passed, returned, or stored where anything reads it, and a false
range is undefined at once. A vector is a list, each lane of which may be poison on its own.
"""

import math
import operator
import re
import struct
from dataclasses import dataclass, field
from functools import partial, reduce
from random import Random
from typing import NamedTuple

POISON = object()


class Undefined(Exception):
    pass


class _LongJump(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Undefined(complaint)


@dataclass(eq=False)
class Allocation:
    type: str
    data: bytearray
    align: int
    written: bytearray


class Pointer(NamedTuple):
    allocation: Allocation
    offset: int = 0
    based_on: tuple = ()


@dataclass(eq=False)
class NoAlias:
    """The bytes that one call reaches through a noalias parameter, reaches in other ways, and changes."""

    allocation: Allocation
    through: set = field(default_factory=set)
    otherwise: set = field(default_factory=set)
    changed: set = field(default_factory=set)


def signed(number, bits):
    return number - (number >> bits - 1 << bits)


def split(text):
    """Splits at the commas that are in no bracket."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(r"[][(){},]", text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] == "," and not depth:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()] if text.strip() else []


def check_range(value, bits, low, end):
    low, end = int(low) % 2**bits, int(end) % 2**bits
    require((value - low) % 2**bits < (end - low) % 2**bits, "a value is outside its range")


def integer_operation(opcode, flags, bits, a, b):
    if opcode[1:] in ("div", "rem"):
        require(b is not POISON and b != 0, "division by zero or by poison")
        may_overflow = opcode[0] == "s" and b == 2**bits - 1
        require(not (may_overflow and (a is POISON or a == 2 ** (bits - 1))), "a division overflows")
    if a is POISON or b is POISON or (opcode in ("shl", "lshr", "ashr") and b >= bits):
        return POISON
    sa, sb = signed(a, bits), signed(b, bits)
    if opcode in ("add", "sub", "mul", "shl"):
        compute = operator.lshift if opcode == "shl" else getattr(operator, opcode)
        result = compute(a, b) % 2**bits
        signed_result = compute(sa, b if opcode == "shl" else sb)
        holds = {"nuw": result == compute(a, b), "nsw": signed(result, bits) == signed_result}
    elif opcode in ("lshr", "ashr"):
        result, holds = (a if opcode == "lshr" else sa) >> b, {"exact": a >> b << b == a}
    elif opcode in ("and", "or", "xor"):
        result = {"and": a & b, "or": a | b, "xor": a ^ b}[opcode]
        holds = {"disjoint": not a & b} if opcode == "or" else {}
    else:
        x, y = (sa, sb) if opcode[0] == "s" else (a, b)
        quotient = abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
        result, holds = (
            (quotient, {"exact": quotient * y == x}) if "div" in opcode else (x - quotient * y, {})
        )
    return result % 2**bits if all(holds[flag] for flag in flags) else POISON


def float_operation(opcode, a, b):
    if opcode != "fdiv":
        return getattr(operator, opcode[1:])(a, b)
    return a / b if b else a * math.copysign(math.inf, b)


def cast(opcode, flags, source, a, target):
    if opcode in ("fptosi", "fptoui"):
        span = 2 ** int(target[1:])
        low = -span // 2 if opcode == "fptosi" else 0
        return int(a) % span if math.isfinite(a) and low <= int(a) < low + span else POISON
    bits = int(source[1:])
    number = signed(a, bits) if opcode in ("sext", "sitofp") else a
    holds = {"nneg": signed(a, bits) >= 0} if opcode in ("zext", "uitofp") else {}
    result = float(number) if target == "double" else number % 2 ** int(target[1:])
    if opcode == "trunc":
        holds = {"nuw": result == a, "nsw": signed(result, int(target[1:])) == signed(a, bits)}
    return result if all(holds[flag] for flag in flags) else POISON


def bit_intrinsic(name, bits, a, b, c):
    if name in ("fshl", "fshr"):
        both = a << bits | b
        return (both << c % bits >> bits if name == "fshl" else both >> c % bits) % 2**bits
    if name in ("ctlz", "cttz"):
        zeros = bits - a.bit_length() if name == "ctlz" else (a & -a).bit_length() - 1
        return zeros if a else POISON if b else bits
    if name == "ctpop":
        return a.bit_count()
    step = {"bswap": 8, "bitreverse": 1}[name]
    assert name != "bswap" or bits % 16 == 0
    return sum((a >> at) % 2**step << bits - step - at for at in range(0, bits, step))


def integer_intrinsic(name, bits, a, b, c=None):
    if name.startswith(("ct", "fsh", "b")):
        return bit_intrinsic(name, bits, a, b, c)
    if name == "abs":
        return POISON if b and a == 2 ** (bits - 1) else abs(signed(a, bits))
    low = -(2 ** (bits - 1)) if name[0] == "s" else 0
    x, y = (signed(a, bits), signed(b, bits)) if low else (a, b)
    if name[1:] in ("min", "max"):
        return (min if name[1:] == "min" else max)(x, y) % 2**bits
    exact = getattr(operator, name[1:4])(x, y)
    nearest = min(max(exact, low), low + 2**bits - 1)
    return {".sat": nearest % 2**bits, ".with.overflow": (exact % 2**bits, int(nearest != exact))}[name[4:]]


def reduced(name, bits, lanes):
    if name[1:] in ("min", "max"):
        return reduce(partial(integer_intrinsic, name, bits), lanes)
    return reduce(partial(integer_operation, name, [], bits), lanes)


def in_one_word(text):
    """Rewrites `<2 x i8> <i8 1, i8 2>` as `v2i8 <1;2>`."""
    text = re.sub(r"<(\d+) x (\w+)>", r"v\1\2", text)
    return re.sub(
        r"<((?:i\d+|double) [^>]*)>",
        lambda found: f"<{';'.join(each.split()[1] for each in split(found[1]))}>",
        text,
    )


def vector_type(type):
    """The number of lanes and their type, or None for a scalar."""
    found = re.fullmatch(r"v(\d+)(\w+)", type)
    return found and (int(found[1]), found[2])


def has_poison(value):
    return POISON in value if isinstance(value, list) else value is POISON


def lane_by_lane(function, *operands):
    """An operand that is no vector goes to every lane."""
    if not isinstance(operands[0], list):
        return function(*operands)
    columns = (each if isinstance(each, list) else [each] * len(operands[0]) for each in operands)
    return [function(*lanes) for lanes in zip(*columns, strict=True)]


def selected(condition, yes, no):
    return POISON if condition is POISON else yes if condition else no


def on_lanes(opcode, vector, second, third=None):
    if opcode == "shufflevector":
        return [POISON if at is POISON else (vector + second)[at] for at in third]
    at = second if opcode == "extractelement" else third
    if at is POISON or at >= len(vector):
        return POISON
    return vector[at] if opcode == "extractelement" else [*vector[:at], second, *vector[at + 1 :]]


_FLAGS = "nuw|nsw|exact|disjoint|nneg|samesign|nnan|ninf|inbounds|nusw|volatile|atomic"
_INSTRUCTION = re.compile(rf"(?:(%[\w.]+) = )?(\w+)((?: (?:{_FLAGS})\b)*) ?(.*)", re.DOTALL)
_FUNCTION = re.compile(r"^define (?:internal )?(.*?) (@\w+)\((.*)\)[a-z ]* \{\n((?s:.*?))^\}", re.MULTILINE)
_GLOBAL = re.compile(
    r'^(@\w+) = (?:\w+ )?(?:global|constant) (.*?) (?:zeroinitializer|false|c"(.*)"|\[([^][]*)\])'
    r"(?:, align (\d+))?$",
    re.MULTILINE,
)


class Machine:
    def __init__(self, text, byte_order="little"):
        """The order of bytes counts only where `bitcast` changes the number of lanes."""
        self.byte_order = byte_order
        text = "\n".join(line if ' c"' in line else in_one_word(line) for line in text.split("\n"))
        self.output = bytearray()
        self.poisons = 0
        """How many instructions gave poison, other than those that fill a vector."""
        self.random, self.scopes = Random(0), []
        self.records = {name: split(body) for name, body in re.findall(r"(?m)^(%\w+) = type \{(.*)\}$", text)}
        self.globals = {"poison": POISON, "null": None, "true": 1, "false": 0}
        for name, type, string, items, align in _GLOBAL.findall(text):
            data = re.sub(rb"\\(..)", lambda found: bytes.fromhex(found[1].decode()), string.encode())
            data += b"".join(self.encode(each.split()[0], self.typed({}, each)) for each in split(items))
            self.globals[name] = self.allocate(type, int(align or 1), data.ljust(self.size(type), b"\0"))
        self.functions = {}
        for result, name, parameters, body in _FUNCTION.findall(text):
            _, *pieces = re.split(r"(?m)^([\w.]+):\n", re.sub(r"\n    |\n  (?=\])", " ", body))
            blocks = {f"%{label}": lines for label, lines in zip(pieces[::2], pieces[1::2], strict=True)}
            self.functions[name] = result, split(parameters), blocks
            self.globals[name] = name

    def run(self):
        assert self.call("@main", []) == 0
        return self.output.decode()

    def size(self, type):
        """The emitter spells out all padding, so a record's size is the sum of its members'."""
        if array := re.fullmatch(r"\[(\d+) x (.*)\]", type):
            return int(array[1]) * self.size(array[2])
        if type in self.records:
            return sum(map(self.size, self.records[type]))
        if vector := vector_type(type):
            return vector[0] * self.size(vector[1])
        return 8 if type == "double" else (int(type[1:]) + 7) // 8

    def allocate(self, type, align, data=None):
        size = self.size(type)
        written = bytearray([data is not None]) * size
        return Pointer(Allocation(type, bytearray(data or size), align, written))

    def decode(self, type, data):
        if vector := vector_type(type):
            size = self.size(vector[1])
            return [self.decode(vector[1], data[at : at + size]) for at in range(0, len(data), size)]
        return struct.unpack("<d", data)[0] if type == "double" else int.from_bytes(data, "little")

    def encode(self, type, value):
        if vector := vector_type(type):
            return b"".join(self.encode(vector[1], each) for each in value)
        return struct.pack("<d", value) if type == "double" else value.to_bytes(self.size(type), "little")

    def operand(self, frame, type, text):
        if vector := vector_type(type):
            count, lane = vector
            if text[0] == "%":
                return [POISON] * count if frame[text] is POISON else frame[text]
            lanes = (
                text[1:-1].split(";") if text[0] == "<" else [text.replace("zeroinitializer", "0")] * count
            )
            return [self.operand(frame, lane, each) for each in lanes]
        if text[0] == "%":
            return frame[text]
        if text in self.globals:
            return self.globals[text]
        if type == "double":
            return struct.unpack(">d", bytes.fromhex(text[2:]))[0] if text[:2] == "0x" else float(text)
        return int(text) % 2 ** int(type[1:])

    def typed(self, frame, text):
        words = text.split()
        return self.operand(frame, words[0], words[-1])

    def access(self, pointer, size, align, new=None):
        require(pointer is not POISON, "an access through poison")
        allocation, start = pointer.allocation, pointer.offset
        require(0 <= start <= len(allocation.data) - size, "an access out of bounds")
        require(start % align == 0 and allocation.align % align == 0, "a misaligned access")
        for scope in self.scopes:
            if scope.allocation is allocation:
                touched = range(start, start + size)
                (scope.through if scope in pointer.based_on else scope.otherwise).update(touched)
                scope.changed.update(() if new is None else touched)
                clash = scope.through.intersection(touched) & scope.otherwise & scope.changed
                require(not clash, "a noalias parameter is aliased")
        if new is not None:
            allocation.data[start : start + size] = new
            allocation.written[start : start + size] = b"\1" * size
        require(all(allocation.written[start : start + size]), "a load of undef")
        return bytes(allocation.data[start : start + size])

    def attributes(self, text, value):
        """Holds a parameter or a result to its attributes. Returns it as the function sees it."""
        require(not has_poison(value), "poison is passed or returned")
        for word in re.findall(r"\w+\(.*?\)|align \d+|[%\w.]+", text):
            numbers = [int(each) for each in re.findall(r"-?\d+", word)]
            if word.startswith("range("):
                check_range(value, *numbers)
            elif word.startswith("dereferenceable("):
                require(value.offset + numbers[0] <= len(value.allocation.data), "not dereferenceable")
            elif word.startswith("align "):
                require((value.offset | value.allocation.align) % numbers[0] == 0, "a misaligned pointer")
            elif word == "noalias":
                self.scopes.append(NoAlias(value.allocation))
                value = value._replace(based_on=(*value.based_on, self.scopes[-1]))
            else:
                assert re.fullmatch(r"noundef|nonnull|ptr|void|(v\d+)?(double|i\d+)|%\w+", word), word
        return value

    def call(self, name, arguments):
        result, parameters, blocks = self.functions[name]
        depth = len(self.scopes)
        pairs = zip(parameters, arguments, strict=True)
        frame = {text.split()[-1]: self.attributes(text, value) for text, value in pairs}
        try:
            return self.attributes(result, self.execute(frame, blocks))
        finally:
            del self.scopes[depth:]

    def execute(self, frame, blocks):
        label, source, position, resume = "%entry", None, 0, None
        while True:
            if isinstance(blocks[label], str):
                parsed = (
                    _INSTRUCTION.fullmatch(each.strip()).groups() for each in blocks[label].splitlines()
                )
                blocks[label] = [
                    (name, opcode, flags.split(), split(rest)) for name, opcode, flags, rest in parsed
                ]
            block = blocks[label]
            if not position:
                merged = {name: self.phi(frame, parts, source) for name, op, _, parts in block if op == "phi"}
                frame.update(merged)
                position = len(merged)
            name, opcode, flags, parts = block[position]
            position += 1
            if opcode == "ret":
                return None if parts == ["void"] else self.typed(frame, parts[0])
            if opcode in ("br", "switch"):
                label, source, position = self.successor(frame, opcode, parts), label, 0
            elif opcode == "call" and "@_setjmp(" in parts[0]:
                frame[name], resume = 0, (name, label, position)
            else:
                try:
                    frame[name] = self.instruction(frame, opcode, flags, parts)
                except _LongJump:
                    if not resume:
                        raise
                    name, label, position = resume
                    frame[name] = 1
                self.poisons += has_poison(frame[name]) and opcode != "insertelement"

    def phi(self, frame, parts, source):
        values = {block: value for value, block in re.findall(r"\[ (\S+), (\S+) \]", ", ".join(parts))}
        return self.operand(frame, parts[0].split()[0], values[source])

    def successor(self, frame, opcode, parts):
        if len(parts) == 1:
            return parts[0].split()[1]
        value = self.typed(frame, parts[0])
        require(value is not POISON, "a branch on poison")
        if opcode == "br":
            return parts[2 - value].split()[1]
        cases = re.findall(r"(i\d+ \S+), label (\S+)", parts[1])
        return next((block for case, block in cases if self.typed(frame, case) == value), parts[1].split()[1])

    def instruction(self, frame, opcode, flags, parts):
        require(opcode != "unreachable", "unreachable is reached")
        if opcode == "alloca":
            return self.allocate(parts[0], int(parts[1].split()[1]))
        if opcode in ("load", "store"):
            return self.load_or_store(frame, opcode, parts)
        if opcode == "getelementptr":
            return self.element(flags, parts[0], *(self.typed(frame, each) for each in parts[1:]))
        if opcode == "call":
            return self.noted(self.invoke(frame, parts[0]), parts[1:])
        if opcode == "select" and not flags:
            return lane_by_lane(selected, *(self.typed(frame, each) for each in parts))
        if opcode in ("shufflevector", "insertelement", "extractelement"):
            return on_lanes(opcode, *(self.typed(frame, each) for each in parts))
        if opcode == "extractvalue":
            pair = frame[parts[0].split()[-1]]
            return POISON if pair is POISON else pair[int(parts[1])]
        words = parts[0].split()
        predicate = words.pop(0) if opcode in ("icmp", "fcmp") else None
        type, a = words[0], self.operand(frame, *words[:2])
        b = self.operand(frame, type, parts[1]) if len(parts) > 1 else None
        if opcode == "bitcast" and type != "double":
            return self.regrouped(type, a, words[3])
        type, target = (re.sub(r"^v\d+", "", each) for each in (type, words[-1]))
        return lane_by_lane(partial(self.in_one_lane, opcode, flags, predicate, type, target), a, b)

    def regrouped(self, source, value, target):
        """A `bitcast` is a store and a load. Here one lane of poison spoils the whole result."""
        if has_poison(value):
            return POISON
        old, new = (self.size(re.sub(r"^v\d+", "", each)) for each in (source, target))
        data = b"".join(
            each.to_bytes(old, self.byte_order) for each in (value if vector_type(source) else [value])
        )
        lanes = [int.from_bytes(data[at : at + new], self.byte_order) for at in range(0, len(data), new)]
        return lanes if vector_type(target) else lanes[0]

    def in_one_lane(self, opcode, flags, predicate, type, target, a, b):
        if opcode == "freeze":
            return self.random.getrandbits(int(type[1:])) if a is POISON else a
        if type != "double" and b is not None and not predicate:
            return integer_operation(opcode, flags, int(type[1:]), a, b)
        if a is POISON or b is POISON:
            return POISON
        if opcode == "bitcast":
            any_nan = 0x7FF8 << 48 | self.random.getrandbits(64)
            return any_nan if math.isnan(a) else int.from_bytes(self.encode(type, a), "little")
        if b is None:
            return -a if opcode == "fneg" else cast(opcode, flags, type, a, target)
        if opcode == "icmp":
            bits = int(type[1:])
            if not all({"samesign": a >> bits - 1 == b >> bits - 1}[flag] for flag in flags):
                return POISON
            a, b = (signed(a, bits), signed(b, bits)) if predicate[0] == "s" else (a, b)
            return int(getattr(operator, predicate[-2:])(a, b))
        if not predicate:
            result = float_operation(opcode, a, b)
        elif math.isnan(a) or math.isnan(b):
            result = int(predicate[0] == "u")
        else:
            result = int(predicate != "uno" and getattr(operator, predicate[1:])(a, b))
        tests = [{"nnan": math.isnan, "ninf": math.isinf}[flag] for flag in flags]
        return POISON if any(test(each) for test in tests for each in (a, b, result)) else result

    def load_or_store(self, frame, opcode, parts):
        type, pointer = parts[0].split()[0], self.operand(frame, "ptr", parts[1].split()[1])
        new = None
        if pointer is self.globals.get("@Used"):
            assert opcode == "store" and self.size(re.sub(r"v\d+i1$", "i64", type)) <= len(
                pointer.allocation.data
            )
            return None
        if opcode == "store":
            require(not has_poison(value := self.typed(frame, parts[0])), "poison is stored")
            new = self.encode(type, value)
        data = self.access(pointer, self.size(type), int(parts[2].split()[1]), new)
        has_padding = type[0] == "i" and int(type[1:]) % 8
        require(not has_padding or pointer.allocation.type == type, "padding bits are used")
        return self.noted(self.decode(type, data), parts[3:])

    def noted(self, value, notes):
        for note in notes:
            if note != "!noundef !{}":
                bits, low, end = re.fullmatch(r"!range !\{i(\d+) (\S+), i\1 (\S+)\}", note).groups()
                check_range(value, int(bits), low, end)
        return value

    def element(self, flags, type, base, *indices):
        if base is POISON or POISON in indices:
            return POISON
        first, *others = (signed(each, 64) for each in indices)
        steps = [first * self.size(type)]
        for index in others:
            if type in self.records:
                steps.append(sum(map(self.size, self.records[type][:index])))
                type = self.records[type][index]
            else:
                type = type[1:-1].partition(" x ")[2]
                steps.append(index * self.size(type))
        # An object may lie anywhere, so only an address within it is sure not to wrap.
        offsets = [base.offset + sum(steps[:count]) for count in range(len(steps) + 1)]
        is_inside = all(0 <= each <= len(base.allocation.data) for each in offsets)
        holds = {"inbounds": is_inside, "nusw": is_inside, "nuw": is_inside and min(steps) >= 0}
        return base._replace(offset=offsets[-1]) if all(holds[flag] for flag in flags) else POISON

    def invoke(self, frame, text):
        name, listed = re.search(r"([@%][\w.]+)\((.*)\)", text).groups()
        name, parts = frame.get(name, name), split(listed)
        arguments = [self.typed(frame, each) for each in parts]
        if name in self.functions:
            return self.call(name, arguments)
        if found := re.fullmatch(r"@llvm\.vector\.reduce\.(\w+)\.v\d+i(\d+)", name):
            return POISON if has_poison(arguments[0]) else reduced(found[1], int(found[2]), arguments[0])
        if name.startswith("@llvm.") and not name.startswith(("@llvm.mem", "@llvm.assume")):
            return lane_by_lane(partial(self.intrinsic, re.sub(r"\.v\d+", ".", name[6:])), *arguments)
        require(POISON not in arguments, "poison is passed or assumed")
        if name == "@llvm.assume":
            require(arguments[0], "an assumption is false")
        elif name.startswith("@llvm.mem"):
            target, source, size, _ = arguments
            aligns = [int(each) for each in re.findall(r"align (\d+)", listed)]
            if "memcpy" in name and source.allocation is target.allocation:
                require(not 0 < abs(source.offset - target.offset) < size, "a memcpy overlaps")
            data = self.access(source, size, aligns[1]) if "memcpy" in name else bytes([source]) * size
            self.access(target, size, aligns[0], data)
        elif name == "@_longjmp":
            raise _LongJump
        elif name == "@puts":
            self.output += self.string(arguments[0]) + b"\n"
        elif name != "@fflush":
            assert name == "@printf", name
            self.printf(*arguments)
        return 0

    def intrinsic(self, name, a, b=None, c=None):
        if POISON in (a, b, c):
            return POISON
        if name == "llrint.i64.f64":
            return cast("fptosi", [], "double", float(round(a)) if math.isfinite(a) else a, "i64")
        if name.endswith(".f64"):
            return {"fabs.f64": abs(a), "sqrt.f64": math.nan if a < 0 else math.sqrt(a)}[name]
        name, _, type = name.rpartition(".")
        return integer_intrinsic(name, int(type[1:]), a, b, c)

    def string(self, pointer):
        return bytes(pointer.allocation.data[pointer.offset :]).partition(b"\0")[0]

    def printf(self, pattern, *arguments):
        rest = iter(arguments)
        formats = {
            b"%%": lambda: b"%",
            b"%c": lambda: bytes([next(rest)]),
            b"%s": lambda: self.string(next(rest)),
            b"%llu": lambda: b"%d" % next(rest),
            b"%lld": lambda: b"%d" % signed(next(rest), 64),
            b"%016llX": lambda: b"%016X" % next(rest),
        }
        self.output += re.sub(rb"%(016)?(ll)?.", lambda found: formats[found[0]](), self.string(pattern))
