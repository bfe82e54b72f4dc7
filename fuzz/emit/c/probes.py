"""A few lines of C for each spelling that a compiler may lack, to find out before a campaign."""

from fuzz.emit.c.library import DEFINITION_OF_UNOPTIMIZED, UNOPTIMIZED
from fuzz.emit.c.spelling import Spelling

PROBES: dict[str, str] = {
    Spelling.CONST: "int constant(const int *p) { const int n = *p; return n; }",
    Spelling.RESTRICT: "void restricted(int *restrict p) { *p = 1; }",
    Spelling.LINKAGE: "static inline int inner(int n) { return n; } int outer(int n) { return inner(n); }",
    Spelling.BIT_FIELDS: "struct { signed int a : 3; unsigned b : 2; } narrow;",
    Spelling.UNIONS: "union { int value; unsigned twin; } both;",
    Spelling.FLOAT: "float single = 1.5f;",
    Spelling.WIDE_BIT_FIELDS: "struct { long long a : 34; unsigned char b : 3; } wide;",
    Spelling.PACKED: "struct { char a; int b; } __attribute__((packed)) tight;",
    Spelling.ALIGNED: "struct { int a; } __attribute__((aligned(32))) loose;",
    Spelling.INLINING: "__attribute__((noinline)) void never(void) {}"
    " static inline __attribute__((always_inline)) void always(void) {}",
    Spelling.INT128: "__int128 huge;",
    Spelling.OVERFLOW: "int overflows(int n) { return __builtin_add_overflow(n, n, &n); }",
    Spelling.UNREACHABLE: "void hint(int n) { if (n) __builtin_unreachable(); }",
    Spelling.UNOPTIMIZED_SUPPORT: f"{DEFINITION_OF_UNOPTIMIZED}\n{UNOPTIMIZED} void slow(void) {{}}",
    Spelling.VECTORS: "typedef int two __attribute__((vector_size(2 * sizeof(int))));"
    " void lanes(two *p) { *p = __builtin_convertvector(*p << 1, two); }",
    Spelling.BIT_BUILT_INS: "int swapped(int n)"
    " { return __builtin_bswap16(n) + __builtin_sub_overflow(n, 1, &n); }",
    Spelling.SEPARATE_KERNELS: "__attribute__((noinline)) void apart(void) {}",
}
