"""The programs of `conform`. Each adds little to those before it, so the first to fail shows the cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.subject import CORPUS_STEPS, Source, Subject
from mica.language_cases import TOPICS
from mica.tree.types import INTEGERS, Scalar

_BASICS = {
    "an empty program": "begin end.",
    "text": "begin write('a \"b\" \\ %d <é>'); writeln end.",
    "variables and if": "var b: boolean; begin if b then write('a') else write('b'); b := true;"
    " if b then write('c') end.",
    "procedures": "procedure p(b: boolean); begin if b then exit; write('a') end;"
    " begin p(true); p(false) end.",
    "functions": "function f(b: boolean): boolean; begin exit(not b) end;"
    " begin if f(false) then write('a') end.",
    "while": "var n: int32; begin while n < 3 do begin write('a'); n := n + 1 end end.",
    "arrays": "var a: array[0..2] of int32; n: int32; begin n := 1; a[n] := 7;"
    " if a[1] = 7 then write('a') end.",
    "printing booleans": "begin write(true, false) end.",
    "printing integers": "begin write(0, ' ', 1234, ' ', -56, ' ', 18446744073709551615) end.",
    "printing floats": "begin write(1.5, -0.0, 1e300) end.",
    "inputs": "var n: int64; begin read(n); write(n); read(n); write(n) end.",
}
_BINARY = "+ - * +% -% *% div mod and or xor shl shr = <> < <= > >=".split()  # noqa: SIM905
_UNARY = ("-a", "not a", "abs(a)", "float64(a)")
_GENERATED = 32


@dataclass(frozen=True, slots=True)
class Program:
    topic: str
    name: str
    subject: Subject


def programs(omitted: frozenset[str]) -> Iterator[Program]:
    """Yield the programs. The written ones may use omitted features, so the caller must skip those."""
    for name, text in _BASICS.items():
        yield Program("the basics", name, _subject(text, "-9223372036854775807"))
    yield Program(
        "the basics",
        "several runs",
        _subject("var n, k: int8; begin read(k); inc(n, k); write(n) end.", "1", "2"),
    )
    yield from _operations()
    for topic, cases in TOPICS.items():
        written = (Program(topic, case.name, _subject(case.source, case.input)) for case in cases)
        yield from (each for each in written if each.subject.conclusive)
    profile = Profile(size=20, never=tuple(sorted(omitted)))
    for seed in range(_GENERATED):
        yield Program("generated programs", f"seed {seed}", generate(seed, profile))


def _operations() -> Iterator[Program]:
    """Every operator and conversion at every integer type, on the values at its edges."""
    for type in INTEGERS:
        singles = [str(value) for value in _edges(type)]
        pairs = [" ".join(pair) for pair in product(singles, [*singles, str(type.bits - 1)])]
        for operator in _BINARY:
            text = f"var a, b: {type}; begin read(a, b); write(a {operator} b) end."
            yield Program("integer operations", f"{operator} on {type}", _subject(text, *pairs))
        for value in (*_UNARY, *(f"{other}(a)" for other in INTEGERS if other is not type)):
            text = f"var a: {type}; begin read(a); write({value}) end."
            yield Program("integer operations", f"{value} on {type}", _subject(text, *singles))


def _edges(type: Scalar) -> list[int]:
    return [0, 3, type.high, *((type.low, -1, -7) if type.signed else (type.high // 2 + 1,))]


def _subject(text: str, *inputs: str) -> Subject:
    return Subject.parse(Source(text, inputs), CORPUS_STEPS)
