/* Stands in for the C library and for compiler-rt, so that a program runs on Linux without a sysroot.
 *
 * It is built without optimization, apart from the program under test. No routine here may use the operation
 * that it implements, since the compiler would turn that into a call of the routine itself.
 */
typedef __SIZE_TYPE__ size_t;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

/* For each machine: the instruction, the numbers of exit and write, and the registers of the number, the
   three arguments and the result. */
#if defined __aarch64__
#define MACHINE(call) call("svc 0", 93, 64, "x8", "x0", "x1", "x2", "x0")
#elif defined __arm__
#define MACHINE(call) call("svc 0", 1, 4, "r7", "r0", "r1", "r2", "r0")
#elif defined __x86_64__
#define MACHINE(call) call("syscall", 60, 1, "rax", "rdi", "rsi", "rdx", "rax", "rcx", "r11")
#elif defined __i386__
#define MACHINE(call) call("int $0x80", 1, 4, "eax", "ebx", "ecx", "edx", "eax")
#elif defined __riscv
#define MACHINE(call) call("ecall", 93, 64, "a7", "a0", "a1", "a2", "a0")
#elif defined __loongarch__
#define MACHINE(call) call("syscall 0", 93, 64, "$a7", "$a0", "$a1", "$a2", "$a0")
#elif defined __powerpc__
#define MACHINE(call) call("sc", 1, 4, "r0", "r3", "r4", "r5", "r3", "cr0")
#elif defined __s390x__
#define MACHINE(call) call("svc 0", 1, 4, "r1", "r2", "r3", "r4", "r2")
#elif defined __mips64
#define MACHINE(call) call("syscall", 5058, 5001, "$2", "$4", "$5", "$6", "$2", "$7")
#elif defined __mips__
#define MACHINE(call) call("syscall", 4001, 4004, "$2", "$4", "$5", "$6", "$2", "$7")
#endif

#define SYSTEM_CALL(instruction, exit_number, write_number, number_in, a_in, b_in, c_in, result_in, ...) \
  static long system_call(int writes, long first, long second, long third) { \
    register long number __asm__(number_in) = writes ? write_number : exit_number; \
    register long a __asm__(a_in) = first, b __asm__(b_in) = second, c __asm__(c_in) = third; \
    register long result __asm__(result_in); \
    __asm__ volatile(instruction : "=r"(result) : "r"(number), "r"(a), "r"(b), "r"(c) \
                     : "memory", ##__VA_ARGS__); \
    return result; \
  }
MACHINE(SYSTEM_CALL)

/* The C library. */

static char line[4096];
static long length;

static void flush(void) {
  for (long done = 0, count = 1; done < length && count > 0; done += count)
    count = system_call(1, 1, (long)(line + done), length - done);
  length = 0;
}

/* If the program crashes, the lines that it has written show in which run. */
int putchar(int character) {
  line[length++] = character;
  if (character == '\n' || length == sizeof line) flush();
  return character;
}

void exit(int status) {
  flush();
  system_call(0, status, 0, 0);
}

void abort(void) {
  system_call(1, 2, (long)"abort\n", 6);
  exit(1);
}

int main(void);
#if defined __i386__ || defined __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) { exit(main()); }

#ifdef __mips__
/* A function finds its data from its own address, which it expects in this register. */
__asm__(".globl __start; __start: lui $25, %hi(_start); addiu $25, $25, %lo(_start); jr $25; nop");
#endif

void *memmove(void *to, const void *from, size_t size) {
  char *target = to;
  const char *source = from;
  if ((size_t)to < (size_t)from) while (size--) *target++ = *source++;
  else while (size--) target[size] = source[size];
  return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

void *memset(void *to, int byte, size_t size) {
  while (size--) ((char *)to)[size] = byte;
  return to;
}

int memcmp(const void *left, const void *right, size_t size) {
  for (const unsigned char *a = left, *b = right; size--; a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }

size_t strlen(const char *text) {
  size_t size = 0;
  while (text[size]) size++;
  return size;
}

size_t wcslen(const __WCHAR_TYPE__ *text) {
  size_t size = 0;
  while (text[size]) size++;
  return size;
}

/* From 2^52 up every double is whole, so adding that rounds. */
double rint(double x) {
  double size = __builtin_fabs(x);
  return size < 0x1p52 ? __builtin_copysign(size + 0x1p52 - 0x1p52, x) : x;
}

double trunc(double x) {
  double size = __builtin_fabs(x), whole = rint(size);
  return __builtin_copysign(whole - (whole > size), x);
}

float truncf(float x) { return trunc(x); }
i64 llrint(double x) { return rint(x); }

/* It finds one bit of the root at a time, and one more to round by. */
double sqrt(double x) {
  if (!(x > 0) || x + x == x) return x < 0 ? __builtin_nan("") : x;
  if (x < 0x1p-1022) return sqrt(x * 0x1p54) * 0x1p-27;
  union { double value; u64 bits; } both = {x};
  u64 one = 1ULL << 52, exponent = both.bits >> 52, root = 0, rest = 0;
  u64 digits = (both.bits % one + one) << (~exponent & 1);
  for (int i = 0; i < 54; i++, digits = digits % one * 4) {
    rest = rest * 4 + (digits >> 52);
    root *= 2;
    if (rest > 2 * root) rest -= 2 * root + 1, root++;
  }
  both.bits = (((exponent + 1023) / 2 - 1) << 52) + (root + 1) / 2;
  return both.value;
}

float sqrtf(float x) { return sqrt(x); }

/* compiler-rt. Arm's EABI has other names for some routines, and passes their floats as integers. */

#ifdef __arm__
#define NAMED(generic, arm) __attribute__((pcs("aapcs"))) __aeabi_##arm
#else
#define NAMED(generic, arm) __##generic
#endif

static u64 divide(u64 a, u64 b, u64 *remainder) {
  u64 quotient = 0, bit = 1;
  while (b < a && (i64)b > 0) b += b, bit += bit;
  for (; bit; b >>= 1, bit >>= 1)
    if (a >= b) a -= b, quotient |= bit;
  *remainder = a;
  return quotient;
}

static u64 negated_if(int condition, u64 n) { return condition ? -n : n; }
static u64 magnitude(i64 n) { return negated_if(n < 0, n); }
u64 __udivdi3(u64 a, u64 b) { return divide(a, b, &a); }
u64 __umoddi3(u64 a, u64 b) { return divide(a, b, &a), a; }
i64 __divdi3(i64 a, i64 b) { return negated_if((a ^ b) < 0, __udivdi3(magnitude(a), magnitude(b))); }
i64 __moddi3(i64 a, i64 b) { return negated_if(a < 0, __umoddi3(magnitude(a), magnitude(b))); }

i64 __mulodi4(i64 a, i64 b, int *overflows) {
  *overflows = b && magnitude(a) > __udivdi3((1ULL << 63) - ((a ^ b) >= 0), magnitude(b));
  return (u64)a * b;
}

#define SHIFT(type, name, operator) type name(type n, int count) { while (count--) n operator 1; return n; }
SHIFT(u64, NAMED(ashldi3, llsl), <<=)
SHIFT(u64, NAMED(lshrdi3, llsr), >>=)
SHIFT(i64, NAMED(ashrdi3, lasr), >>=)

#ifdef __SIZEOF_INT128__
SHIFT(__uint128_t, __ashlti3, <<=)
SHIFT(__uint128_t, __lshrti3, >>=)
SHIFT(__int128_t, __ashrti3, >>=)

__uint128_t __multi3(__uint128_t a, __uint128_t b) {
  __uint128_t product = 0;
  for (; b; a += a, b >>= 1)
    if (b & 1) product += a;
  return product;
}
#endif

#define BITS(type, size) \
  int __popcount##size##i2(type n) { return n ? 1 + __popcount##size##i2(n & (n - 1)) : 0; } \
  int __ctz##size##i2(type n) { return __popcount##size##i2(~n & (n - 1)); } \
  int __clz##size##i2(type n) { return n ? __clz##size##i2(n >> 1) - 1 : 8 * sizeof n; } \
  type __bswap##size##i2(type n) { \
    type swapped = 0; \
    for (int i = 0; i < sizeof n; i++, n >>= 8) swapped = swapped << 8 | (n & 255); \
    return swapped; \
  }
BITS(u32, s)
BITS(u64, d)

/* Each half of an integer is exact as a double, so only their sum is rounded. */
double NAMED(floatdidf, l2d)(i64 n) { return (i32)(n >> 32) * 0x1p32 + (u32)n; }
double NAMED(floatundidf, ul2d)(u64 n) { return (u32)(n >> 32) * 0x1p32 + (u32)n; }

/* The bits that a double has no room for are gathered into one, so that the number is rounded only once. */
float NAMED(floatundisf, ul2f)(u64 n) { return (double)(n >> 53 && n % 2048 ? n - n % 2048 | 2048 : n); }
float NAMED(floatdisf, l2f)(i64 n) { return (n < 0 ? -1 : 1) * (float)magnitude(n); }

u64 NAMED(fixunsdfdi, d2ulz)(double x) {
  u32 high = x * 0x1p-32;
  return (u64)high << 32 | (u32)(x - high * 0x1p32);
}

i64 NAMED(fixdfdi, d2lz)(double x) { return negated_if(x < 0, (u64)__builtin_fabs(x)); }
u64 NAMED(fixunssfdi, f2ulz)(float x) { double wide = x; return wide; }
i64 NAMED(fixsfdi, f2lz)(float x) { double wide = x; return wide; }

/* A program has only one thread. The compiler does not let these be defined under their own names. */
u64 load_8(u64 *place) __asm__("__atomic_load_8");
void store_8(u64 *place, u64 value) __asm__("__atomic_store_8");
void load(size_t size, void *place, void *value) __asm__("__atomic_load");
void store(size_t size, void *place, void *value) __asm__("__atomic_store");
u64 load_8(u64 *place) { return *place; }
void store_8(u64 *place, u64 value) { *place = value; }
void load(size_t size, void *place, void *value) { memmove(value, place, size); }
void store(size_t size, void *place, void *value) { memmove(place, value, size); }

#ifdef __arm__
/* A vector is returned in the four registers in which the caller expects the quotient and the remainder. */
typedef u64 pair __attribute__((vector_size(16)));
pair NAMED(, uldivmod)(u64 a, u64 b) { return (pair){__udivdi3(a, b), __umoddi3(a, b)}; }
pair NAMED(, ldivmod)(i64 a, i64 b) { return (pair){__divdi3(a, b), __moddi3(a, b)}; }
#endif
