"""Rewrites a module that `opt` has printed, so that using poison changes what the program does.

A processor ignores a flag such as `nsw`, so a pass that leaves a false one still gives the right output. Here
each value that may be poison gets a bit that says whether it is. A branch on poison, a division by it or an
access through it aborts. Poison that is stored, passed or returned becomes another number than the processor
would give, which LangRef allows. A line that no pattern knows, such as one with vectors, counts as free of
poison, so a right module stays right.

It is run as a script on the file to rewrite, and imports little because it starts once for each build.
"""

import re
import sys

_VALUE = r"[-+%@\w.$]+"
_SCALAR = r"(?:i\d+|double|float|ptr)"
_FLAG = "nsw|nuw|exact|disjoint|nneg|samesign|nnan|ninf"
_RESULT = r"  (?P<result>%[-\w.$]+) = (?:tail )?"
_HEAD = rf"(?P<flags>(?: (?:{_FLAG}))*) (?:[a-z]+ )?(?P<type>{_SCALAR}) (?P<a>{_VALUE})"
_END = r"(?:, !.*)?$"
_PLAIN = re.compile(
    rf"{_RESULT}(?P<op>f?(?:add|sub|mul|neg|div)|[su](?:div|rem)|shl|[la]shr|and|x?or|[if]cmp|trunc|[sz]ext"
    rf"|[su]itofp|fpto[su]i|bitcast){_HEAD}(?:, (?P<b>{_VALUE})| to (?P<to>{_SCALAR}))?{_END}"
)
_SELECT = re.compile(
    rf"{_RESULT}select(?: [a-z]+)* i1 (?P<c>{_VALUE}), {_SCALAR} (?P<a>{_VALUE}), \w+ (?P<b>{_VALUE}){_END}"
)
_PHI = re.compile(rf"{_RESULT}phi(?: [a-z]+)*? {_SCALAR} (?P<edges>(?:\[ {_VALUE}, %[^]]+\](?:, )?)+){_END}")
_INTRINSIC = re.compile(
    rf"{_RESULT}call (?:noundef )?(?:range\(i\d+ (?P<low>-?\d+), (?P<high>-?\d+)\) )?(?:i\d+|\{{.*\}})"
    r" @llvm\.(?P<op>[su](?:min|max|cmp)|abs|ct(?:lz|tz|pop)|bswap|bitreverse|fsh[lr]"
    r"|[su]\w+\.(?:sat|with\.overflow))"
    rf"\.[\w.]+\((?P<type>i\d+) (?P<a>{_VALUE})(?:, i\d+ (?P<b>{_VALUE}))?(?:, i\d+ (?P<c>{_VALUE}))?\)"
)
_PART = re.compile(rf"{_RESULT}extractvalue \{{ i\d+, i1 \}} (?P<a>{_VALUE}), \d{_END}")
_ADDRESS = re.compile(
    rf"{_RESULT}getelementptr [^<]*?, ptr (?P<a>{_VALUE}), i\d+ (?P<b>{_VALUE})"
    rf"(?:, i\d+ (?P<c>{_VALUE}))?{_END}"
)
_DEFINITIONS = (_PLAIN, _SELECT, _PHI, _INTRINSIC, _PART, _ADDRESS)
_EDGE = re.compile(rf"\[ ({_VALUE}),")
_MUST_BE_DEFINED = re.compile(
    rf"  (?:br i1|switch i\d+|(?:\S+ = load|store) .*, ptr|\S+ = [su](?:div|rem) (?:exact )?i\d+ {_VALUE},) "
    rf"({_VALUE})(?:,|$)"
)
_ASSUMED = re.compile(rf"  (?:tail )?call void @llvm\.assume\(i1 ({_VALUE})\)")
_ESCAPE = re.compile(r"  (?:store|ret|(?:\S+ = )?(?:tail )?call) ")
_NUMBER = re.compile(r"(?<=[ (])(i\d+|double)((?: noundef| signext| zeroext)*) (%[-\w.$]+|poison)(?=[,)]|$)")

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
                self._check(self._bit(needed[1]))
            if found:
                self._define(line, found)
            elif assumed := _ASSUMED.match(line):
                self._check(self._any(self._bit(assumed[1]), self._emit(f"xor i1 {assumed[1]}, true")))
            else:
                self._out.append(_NUMBER.sub(self._spoiled, line) if _ESCAPE.match(line) else line)
        return self._out

    def _bit(self, value: str | None) -> str:
        """The operand that says whether the value is poison."""
        if value and value in self._tracked:
            return f"%poison.of.{value[1:]}"
        return "true" if value == "poison" else "false"

    def _emit(self, instruction: str) -> str:
        self._count += 1
        self._out.append(f"  %poison.{self._count} = {instruction}")
        return f"%poison.{self._count}"

    def _any(self, *bits: str) -> str:
        first, *others = [bit for bit in bits if bit != "false"] or ["false"]
        return self._emit(f"or i1 {first}, {self._any(*others)}") if others else first

    def _check(self, bit: str) -> None:
        if bit != "false":
            self._out.append(f"  call void @Poison.check(i1 {bit})")

    def _spoiled(self, found: re.Match[str]) -> str:
        type, attributes, value = found.groups()
        if (bit := self._bit(value)) == "false":
            return found[0]
        value = "zeroinitializer" if value == "poison" else value
        other = "1234.5" if type == "double" else self._emit(f"xor {type} {value}, -1")
        return f"{type}{attributes} {self._emit(f'select i1 {bit}, {type} {other}, {type} {value}')}"

    def _define(self, line: str, found: re.Match[str]) -> None:
        """The instruction loses its flags, so that llc cannot use them against the checks."""
        self._out.append(re.sub(rf" (?:{_FLAG}|range\(.*?\))(?= )", "", line))
        parts = found.groupdict()
        a, b, c = (self._bit(parts.get(name)) for name in "abc")
        if found.re is _PHI:
            bit = "phi i1 " + _EDGE.sub(lambda edge: f"[ {self._bit(edge[1])},", parts["edges"].rstrip(", "))
        elif found.re is _SELECT:
            chosen = self._emit(f"select i1 {parts['c']}, i1 {a}, i1 {b}")
            bit = f"or i1 {c}, {chosen}"
        else:
            own = self._false_promises(found) if "op" in parts else []
            bit = f"or i1 {self._any(a, b, c, *own)}, false"
        self._out.append(f"  {self._bit(parts['result'])} = {bit}")

    def _false_promises(self, found: re.Match[str]) -> list[str]:
        """A bit for each way in which the instruction makes poison of defined operands."""
        op, type, a, b, result = found.group("op", "type", "a", "b", "result")
        if found.re is _PLAIN:
            bits = [self._is_false(flag, found) for flag in found["flags"].split()]
            is_shift = op in ("shl", "lshr", "ashr")
            return bits + ([self._emit(f"icmp uge {type} {b}, {type[1:]}")] if is_shift else [])
        bits = []
        if op in ("abs", "ctlz", "cttz") and b == "true":
            bits.append(self._emit(f"icmp eq {type} {a}, {1 << int(type[1:]) - 1 if op == 'abs' else 0}"))
        if found["low"] and not op.endswith("cmp"):
            offset = self._emit(f"sub {type} {result}, {found['low']}")
            bits.append(self._emit(f"icmp uge {type} {offset}, {int(found['high']) - int(found['low'])}"))
        return bits

    def _is_false(self, flag: str, found: re.Match[str]) -> str:
        op, type, a, b, result = found.group("op", "type", "a", "b", "result")
        emit, extend = self._emit, "sext" if flag == "nsw" else "zext"
        if flag in ("nnan", "ninf"):
            values = [a, *[b] * bool(b), *[result] * (op != "fcmp")]
            infinities = ("0x7FF0000000000000", "0xFFF0000000000000")
            tests = [("uno", "0.0")] if flag == "nnan" else [("oeq", each) for each in infinities]
            return self._any(*(emit(f"fcmp {how} {type} {x}, {y}") for x in values for how, y in tests))
        if flag in ("nneg", "samesign"):
            if type == "ptr":
                return "false"
            return emit(f"icmp slt {type} {emit(f'xor {type} {a}, {b or 0}')}, 0")
        if flag == "disjoint":
            return emit(f"icmp ne {type} {emit(f'and {type} {a}, {b}')}, 0")
        if op in ("add", "sub", "mul"):
            wide = f"i{2 * int(type[1:])}"
            a, b, result = (emit(f"{extend} {type} {each} to {wide}") for each in (a, b, result))
            return emit(f"icmp ne {wide} {emit(f'{op} {wide} {a}, {b}')}, {result}")
        # The remaining flags promise that the operation can be undone.
        if op == "trunc":
            undone = f"{extend} {found['to']} {result} to {type}"
        else:
            inverse = {"shl": "ashr" if flag == "nsw" else "lshr", "sdiv": "mul", "udiv": "mul"}.get(
                op, "shl"
            )
            undone = f"{inverse} {type} {result}, {b}"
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
