"""What a file needs from the C library: its headers, or in freestanding C, functions of its own."""

import re

from fuzz.emit.c.dialect import Dialect

_HEADERS = {
    "math.h": re.compile(r"\b(?:fabs\(|sqrt\(|llrint\(|HUGE_VAL|NAN)"),
    "setjmp.h": re.compile("jmp_buf"),
    "stdbool.h": re.compile(r"\b(?:bool|true|false)\b"),
    "stdint.h": re.compile("int[0-9]+_t|INT[0-9]+_MIN"),
    "stdio.h": re.compile(r"puts\(|printf\("),
    "stdlib.h": re.compile(r"\b(?:abs|llabs|exit)\("),
    "string.h": re.compile(r"mem(?:set|move)\("),
}
UNOPTIMIZED = "UNOPTIMIZED"
"""The macro that keeps the optimizer out of a function."""
DEFINITION_OF_UNOPTIMIZED = f"""\
#ifdef __clang__
#define {UNOPTIMIZED} __attribute__((noinline, optnone))
#else
#define {UNOPTIMIZED} __attribute__((noinline, optimize("O0")))
#endif"""
_WITHOUT_HAS_BUILTIN = "#ifndef __has_builtin\n#define __has_builtin(name) 0\n#endif"
# Some small compilers come without <stdbool.h>.
_FREESTANDING_TYPES = ("#include <stdint.h>", "#define bool _Bool", "#define false 0", "#define true 1")

# Each calls only those before it, and `@` stands for the function that writes a character.
_OWN = {
    "text": "static void own_text(const char *text) { while (*text) @((unsigned char)*text++); }",
    "unsigned": """\
static void own_unsigned(uint64_t n) {
  /* It subtracts, since small machines divide slowly. */
  static const uint64_t powers[] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000,
    1000000000000, 10000000000000, 100000000000000, 1000000000000000, 10000000000000000, 100000000000000000,
    1000000000000000000, 10000000000000000000u
  };
  int count = 1;
  while (count < 20 && powers[count] <= n) count++;
  while (count--) {
    char digit = '0';
    for (uint64_t power = powers[count]; n >= power; n -= power) digit++;
    @(digit);
  }
}""",
    "signed": """\
static void own_signed(int64_t n) {
  if (n < 0) @('-');
  own_unsigned(n < 0 ? -(uint64_t)n : (uint64_t)n);
}""",
    "hex": """\
static void own_hex(uint64_t n) {
  for (int shift = 60; shift >= 0; shift -= 4) @("0123456789ABCDEF"[(n >> shift) & 15]);
}""",
    "abs": "static int own_abs(int n) { return n < 0 ? -n : n; }",
    "llabs": "static int64_t own_llabs(int64_t n) { return n < 0 ? -n : n; }",
    "fabs": "static double own_fabs(double x) { return x < 0 ? -x : x == 0 ? 0 : x; }",
    "llrint": """\
static int64_t own_llrint(double x) {
  /* From 2^52 up every double is whole, so adding that rounds. */
  volatile double shift = x < 0 ? -4503599627370496.0 : 4503599627370496.0, sum = x + shift;
  return (int64_t)(own_fabs(x) < 4503599627370496.0 ? sum - shift : x);
}""",
    "sqrt": """\
static double own_sqrt(double x) {
  if (!(x > 0) || x + x == x) return x < 0 ? 0.0 / 0.0 : x;
  union { double value; uint64_t bits; } both = {x};
  uint64_t one = 1ULL << 52, digits = both.bits & (one - 1), root = 0, rest = 0;
  int exponent = both.bits >> 52;
  if (exponent) digits |= one;
  else for (exponent = 1; digits < one; exponent--) digits <<= 1;
  if (exponent % 2 == 0) digits <<= 1, exponent--;
  /* One bit at a time, and one more to round by. */
  for (int i = 0; i < 54; i++) {
    rest = rest << 2 | digits >> 52;
    digits = (digits & (one - 1)) << 2;
    root <<= 1;
    if (rest > 2 * root) rest -= 2 * root + 1, root++;
  }
  both.bits = ((uint64_t)((exponent + 1023) / 2 - 1) << 52) + ((root + 1) >> 1);
  return both.value;
}""",
}


def name(function: str, dialect: Dialect) -> str:
    return f"own_{function}" if dialect.is_freestanding else function


def reserved(dialect: Dialect) -> set[str]:
    """The names that freestanding C takes for its own functions."""
    return {dialect.write_character, *(f"own_{each}" for each in _OWN)} if dialect.is_freestanding else set()


def preamble(text: str, dialect: Dialect) -> list[str]:
    """The lines that must come before the text."""
    macros = [DEFINITION_OF_UNOPTIMIZED] if f"static {UNOPTIMIZED} " in text else []
    macros += [_WITHOUT_HAS_BUILTIN] * ("__has_builtin" in text)
    if not dialect.is_freestanding:
        return [*(f"#include <{header}>" for header, use in _HEADERS.items() if use.search(text)), *macros]
    functions: list[str] = []
    for function, definition in reversed(_OWN.items()):
        if any(f"own_{function}(" in each for each in (text, *functions)):
            functions.insert(0, definition.replace("@", dialect.write_character))
    return [
        *_FREESTANDING_TYPES,
        *macros,
        f"typedef char int_has_{dialect.int_bits}_bits[sizeof(int) == {dialect.int_bits // 8} ? 1 : -1];",
        f"int {dialect.write_character}(int);",
        *functions,
    ]
