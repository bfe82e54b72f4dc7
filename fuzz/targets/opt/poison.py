"""Rewrites a module that `opt` has printed, so that using poison changes what the program does.

A processor ignores a flag such as `nsw`, so a pass that leaves a false one still gives the right output. Here
each value or lane that may be poison gets a bit that says whether it is. A branch on poison, a division by it
or an access through it aborts. Poison that is stored, passed or returned becomes another number than the
processor would give, which LangRef allows. A line that no pattern knows counts as free of poison, so a right
module stays right.

It is run as a script on the file to rewrite, and imports little because it starts once for each build.
"""

import re
import sys

COMMAND = (sys.executable, "-IS", __file__, "after.ll")

_VALUE = r"(?:<[^<>]*>|splat \([^()]*\)|[-+%@\w.$]+)"
_TYPE = r"(?:i\d+|double|float|ptr|<\d+ x \w+>)"
_FLAG = "nsw|nuw|exact|disjoint|nneg|samesign|nnan|ninf"
_RESULT = r"  (?P<result>%[-\w.$]+) = (?:tail )?"
_FIRST = rf"(?P<type>{_TYPE}) (?P<a>{_VALUE})"
_OTHERS = rf"(?:, (?P<type_b>{_TYPE}) (?P<b>{_VALUE}))?(?:, (?P<type_c>{_TYPE}) (?P<c>{_VALUE}))?"
_END = r"(?:, !.*)?$"
_PLAIN = re.compile(
    rf"{_RESULT}(?P<op>f?(?:add|sub|mul|neg|div)|[su](?:div|rem)|shl|[la]shr|and|x?or|[if]cmp|trunc|[sz]ext"
    rf"|[su]itofp|fpto[su]i|bitcast(?!.*<))(?P<flags>(?: (?:{_FLAG}))*) (?:[a-z]+ )?{_FIRST}"
    rf"(?:, (?P<b>{_VALUE})| to (?P<to>{_TYPE}))?{_END}"
)
_SELECT = re.compile(rf"{_RESULT}select(?: [a-z]+)* {_FIRST}{_OTHERS}{_END}")
_ON_LANES = re.compile(rf"{_RESULT}(?P<op>shufflevector|(?:insert|extract)element) {_FIRST}{_OTHERS}{_END}")
_PHI = re.compile(
    rf"{_RESULT}phi(?: [a-z]+)*? (?P<type>{_TYPE}) (?P<edges>(?:\[ {_VALUE}, %[^]]+\](?:, )?)+){_END}"
)
_INTRINSIC = re.compile(
    rf"{_RESULT}call (?:noundef )?(?:range\(i\d+ (?P<low>-?\d+), (?P<high>-?\d+)\) )?(?:{_TYPE}|\{{.*\}})"
    r" @llvm\.(?P<op>[su](?:min|max|cmp)|abs|ct(?:lz|tz|pop)|bswap|bitreverse|fsh[lr]|vector\.reduce\.[^f]\w+"
    rf"|[su]\w+\.(?:sat|with\.overflow))\.[\w.]+\({_FIRST}{_OTHERS}\)"
)
_PART = re.compile(rf"{_RESULT}extractvalue \{{ (?P<type>i\d+), i1 \}} (?P<a>{_VALUE}), \d{_END}")
_ADDRESS = re.compile(
    rf"{_RESULT}getelementptr [^<]*?, (?P<type>ptr) (?P<a>{_VALUE}), i\d+ (?P<b>{_VALUE})"
    rf"(?:, i\d+ (?P<c>{_VALUE}))?{_END}"
)
_DEFINITIONS = (_PLAIN, _SELECT, _ON_LANES, _PHI, _INTRINSIC, _PART, _ADDRESS)
_EDGE = re.compile(rf"\[ ({_VALUE}),")
_MUST_BE_DEFINED = re.compile(
    rf"  (?:br i1|switch i\d+|(?:\S+ = load|store) .*, ptr"
    rf"|\S+ = [su](?:div|rem) (?:exact )?({_TYPE}) {_VALUE},) ({_VALUE})(?:,|$)"
)
_ASSUMED = re.compile(rf"  (?:tail )?call void @llvm\.assume\(i1 ({_VALUE})\)")
_ESCAPE = re.compile(r"  (?:store|ret|(?:\S+ = )?(?:tail )?call) ")
_NUMBER = re.compile(
    r"(?<=[ (])(i\d+|double|<\d+ x (?:i\d+|double)>)((?: noundef| signext| zeroext)*) (%[-\w.$]+|poison)"
    r"(?=[,)]|$)(?![^<{]*[>}])"
)
"""Matches an operand, but no part of a constant vector or struct."""
_DEFINED = "zeroinitializer"
"""The bits of a value that is free of poison, whatever its number of lanes."""

_SUPPORT = """
@Poison.text = private constant [24 x i8] c"error: poison was used\\0A\\00"
define internal void @Poison.check(i1 %is_poison) {
  br i1 %is_poison, label %stop, label %go_on
stop:
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @Poison.text)
  call void @llvm.trap()
  unreachable
go_on:
  ret void
}
declare i32 @dprintf(i32, ptr, ...)
"""


def _lanes(type: str) -> tuple[int, str]:
    """The number of lanes, which is 0 for a scalar, and the type of one."""
    count, _, lane = type.strip("<>").rpartition(" x ")
    return int(count or 0), lane


def _shaped(type: str, lane: str = "i1") -> str:
    """The type with as many lanes as this one, each of the type `lane`."""
    count, _ = _lanes(type)
    return f"<{count} x {lane}>" if count else lane


def _width(type: str) -> int:
    return int(_lanes(type)[1][1:])


def _constant(type: str, number: object) -> str:
    count, lane = _lanes(type)
    return f"<{', '.join([f'{lane} {number}'] * count)}>" if count else str(number)


def _without_poison(text: str) -> str:
    """Any number may stand for poison. With zero in its place, llc cannot fold the checks away."""
    return re.sub(r"(?<![^ ])poison(?=[,>) ]|$)", "zeroinitializer", text)


class _Function:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._count = lines, 0
        self._out: list[str] = []
        self._parsed = [
            next(filter(None, (each.match(line) for each in _DEFINITIONS)), None) for line in lines
        ]
        self._tracked = {found["result"] for found in self._parsed if found}

    def rewritten(self) -> list[str]:
        for line, found in zip(self._lines, self._parsed, strict=True):
            if needed := _MUST_BE_DEFINED.match(line):
                type = needed[1] or "i1"
                self._check(self._in_any_lane(type, self._bits(type, needed[2])))
            if found:
                self._define(line, found)
            elif assumed := _ASSUMED.match(line):
                is_false = self._emit(f"xor i1 {assumed[1]}, true")
                self._check(self._any("i1", self._bits("i1", assumed[1]), is_false))
            else:
                self._out.append(_NUMBER.sub(self._spoiled, line) if _ESCAPE.match(line) else line)
        return self._out

    def _bits(self, type: str, value: str | None) -> str:
        """The operand that says whether the value is poison, with a bit for each of its lanes."""
        if value and value in self._tracked:
            return f"%poison.of.{value[1:]}"
        if value and value[0] == "<" and " poison" in value:
            lanes = ("i1 true" if " poison" in each else "i1 false" for each in value.split(","))
            return f"<{', '.join(lanes)}>"
        return _constant(_shaped(type), "true") if value == "poison" else _DEFINED

    def _emit(self, instruction: str) -> str:
        self._count += 1
        self._out.append(f"  %poison.{self._count} = {instruction}")
        return f"%poison.{self._count}"

    def _any(self, type: str, *bits: str) -> str:
        first, *others = [each for each in bits if each != _DEFINED] or [_DEFINED]
        return self._emit(f"or {_shaped(type)} {first}, {self._any(type, *others)}") if others else first

    def _in_any_lane(self, type: str, bits: str) -> str:
        count, _ = _lanes(type)
        if not count or bits == _DEFINED:
            return bits
        return self._emit(f"icmp ne i{count} {self._emit(f'bitcast {_shaped(type)} {bits} to i{count}')}, 0")

    def _check(self, bit: str) -> None:
        if bit != _DEFINED:
            self._out.append(f"  call void @Poison.check(i1 {bit})")

    def _spoiled(self, found: re.Match[str]) -> str:
        type, attributes, value = found.groups()
        if (bits := self._bits(type, value)) == _DEFINED:
            return found[0]
        value, is_float = _without_poison(value), "double" in type
        other = (
            _constant(type, 1234.5) if is_float else self._emit(f"xor {type} {value}, {_constant(type, -1)}")
        )
        chosen = self._emit(f"select {_shaped(type)} {bits}, {type} {other}, {type} {value}")
        return f"{type}{attributes} {chosen}"

    def _define(self, line: str, found: re.Match[str]) -> None:
        """The instruction loses its flags, so that llc cannot use them against the checks."""
        self._out.append(_without_poison(re.sub(rf" (?:{_FLAG}|range\(.*?\))(?= )", "", line)))
        parts, type = found.groupdict(), found["type"]
        a, b, c = (self._bits(parts.get(f"type_{name}") or type, parts.get(name)) for name in "abc")
        parts = {name: _without_poison(text or "") for name, text in parts.items()}
        if found.re is _PHI:
            edges = _EDGE.sub(lambda edge: f"[ {self._bits(type, edge[1])},", found["edges"].rstrip(", "))
            bits = f"phi {_shaped(type)} {edges}"
        elif found.re is _SELECT:
            condition, arm = _shaped(type), _shaped(parts["type_b"])
            chosen = self._emit(f"select {condition} {parts['a']}, {arm} {b}, {arm} {c}")
            bits = f"select {condition} {a}, {arm} {_constant(arm, 'true')}, {arm} {chosen}"
        elif found.re is _ON_LANES:
            bits = self._moved_lanes(parts, a, b, c)
        elif parts.get("op", "").startswith("vector."):
            bits = f"or i1 {self._in_any_lane(type, a)}, false"
        else:
            own = self._false_promises(parts) if "op" in parts else []
            bits = f"or {_shaped(type)} {self._any(type, a, b, c, *own)}, {_DEFINED}"
        self._out.append(f"  {self._bits(type, parts['result'])} = {bits}")

    def _moved_lanes(self, parts: dict[str, str], a: str, b: str, c: str) -> str:
        """The bits move as the lanes do. An index that is poison or too high makes the result poison."""
        op, vector = parts["op"], _shaped(parts["type"])
        if op == "shufflevector":
            # Before LLVM 17 an open lane of a mask is `undef` and stops poison, so nothing is passed on.
            a, b = (_DEFINED, _DEFINED) if "undef" in parts["c"] else (a, b)
            mask = parts["c"].replace("undef", "zeroinitializer")
            moved = self._emit(f"{op} {vector} {a}, {vector} {b}, {parts['type_c']} {mask}")
            return f"or {_shaped(parts['type_c'])} {moved}, {c}"
        is_insertion = op == "insertelement"
        name, own, result = ("c", c, vector) if is_insertion else ("b", b, "i1")
        type, index = parts[f"type_{name}"], parts[name]
        if index[0] == "%" and (count := _lanes(vector)[0]) < 1 << _width(type):
            own = self._any(type, own, self._emit(f"icmp uge {type} {index}, {count}"))
        moved = self._emit(f"{op} {vector} {a}{f', i1 {b}' * is_insertion}, {type} {index}")
        return f"select i1 {own}, {result} {_constant(result, 'true')}, {result} {moved}"

    def _false_promises(self, parts: dict[str, str]) -> list[str]:
        """The bits for each way in which the instruction makes poison of defined operands."""
        op, type, a, b, result = (parts[name] for name in ("op", "type", "a", "b", "result"))
        bits = [self._is_false(flag, parts) for flag in parts.get("flags", "").split()]

        def compare(predicate: str, value: str, number: int) -> None:
            bits.append(self._emit(f"icmp {predicate} {type} {value}, {_constant(type, number)}"))

        if op in ("shl", "lshr", "ashr"):
            compare("uge", b, _width(type))
        if op in ("abs", "ctlz", "cttz") and b == "true":
            compare("eq", a, 1 << _width(type) - 1 if op == "abs" else 0)
        if parts.get("low") and not op.endswith("cmp"):
            offset = self._emit(f"sub {type} {result}, {_constant(type, parts['low'])}")
            compare("uge", offset, int(parts["high"]) - int(parts["low"]))
        return bits

    def _is_false(self, flag: str, parts: dict[str, str]) -> str:
        op, type, a, b, result = (parts[name] for name in ("op", "type", "a", "b", "result"))
        emit, extend, zero = self._emit, "sext" if flag == "nsw" else "zext", "zeroinitializer"
        if flag in ("nnan", "ninf"):
            values = [a, *[b] * bool(b), *[result] * (op != "fcmp")]
            infinities = [_constant(type, each) for each in ("0x7FF0000000000000", "0xFFF0000000000000")]
            tests = [("uno", zero)] if flag == "nnan" else [("oeq", each) for each in infinities]
            return self._any(type, *(emit(f"fcmp {how} {type} {x}, {y}") for x in values for how, y in tests))
        if flag in ("nneg", "samesign"):
            if "ptr" in type:
                return _DEFINED
            return emit(f"icmp slt {type} {emit(f'xor {type} {a}, {b or zero}')}, {zero}")
        if flag == "disjoint":
            return emit(f"icmp ne {type} {emit(f'and {type} {a}, {b}')}, {zero}")
        if op in ("add", "sub", "mul"):
            wide = _shaped(type, f"i{2 * _width(type)}")
            a, b, result = (emit(f"{extend} {type} {each} to {wide}") for each in (a, b, result))
            return emit(f"icmp ne {wide} {emit(f'{op} {wide} {a}, {b}')}, {result}")
        # The remaining flags promise that the operation can be undone.
        if op == "trunc":
            undone = f"{extend} {parts['to']} {result} to {type}"
        else:
            inverses = {"shl": "ashr" if flag == "nsw" else "lshr", "sdiv": "mul", "udiv": "mul"}
            undone = f"{inverses.get(op, 'shl')} {type} {result}, {b}"
        return emit(f"icmp ne {type} {emit(undone)}, {a}")


def exposed(module: str) -> str:
    def rewritten(function: re.Match[str]) -> str:
        return "\n".join(_Function(function[0].split("\n")).rewritten())

    trap = "" if "declare void @llvm.trap(" in module else "declare void @llvm.trap()\n"
    return re.sub(r"^define .*?^}", rewritten, module, flags=re.MULTILINE | re.DOTALL) + _SUPPORT + trap


if __name__ == "__main__":
    with open(sys.argv[1], "r+", encoding="utf-8") as file:
        text = exposed(file.read())
        file.seek(0)
        file.write(text)
        file.truncate()
