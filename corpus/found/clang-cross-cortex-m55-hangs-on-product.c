// RUN: %clang -std=c11 -w -fno-crash-diagnostics -ffp-contract=off -nostdlibinc -O2 --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -c %s -o %t
// mica-fuzz 0.3.0, from seed 273904719463270
#include <stdint.h>
#define bool _Bool
#define false 0
#define true 1
#ifndef __has_builtin
#define __has_builtin(name) 0
#endif
typedef char int_has_32_bits[sizeof(int) == 4 ? 1 : -1];
int putchar(int);
static void own_text(const char *text) { while (*text) putchar((unsigned char)*text++); }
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
    putchar(digit);
  }
}
static void own_signed(int64_t n) {
  if (n < 0) putchar('-');
  own_unsigned(n < 0 ? -(uint64_t)n : (uint64_t)n);
}

typedef uint16_t uint16x8_t __attribute__((vector_size(16)));
typedef int16_t int16x8_t __attribute__((vector_size(16)));
typedef int32_t int32x8_t __attribute__((vector_size(32)));
typedef uint32_t uint32x8_t __attribute__((vector_size(32)));
static volatile int32_t starts[2] = {0, 1};
static volatile int64_t integers[1] = {0};
static int32_t run;
static int32_t position;
static uint16x8_t a;

static inline __attribute__((always_inline)) uint16x8_t SHUFFLE1(uint16x8_t a, uint16x8_t b) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, 2, 3, 6, 7, 10, 11, 14, 15);
#else
  return __builtin_shuffle(a, b, (int16x8_t){2, 3, 6, 7, 10, 11, 14, 15});
#endif
}

static int64_t read_integer(void) {
  int32_t at = 0;
  at = starts[run] + position;
  position = position + 1;
  if (at < starts[run + 1]) return integers[at];
  return 0;
}

static __attribute__((noinline)) void read_uint16x8(uint16x8_t *r) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    (*r)[i] = read_integer();
  }
}

void body(void) {
  read_uint16x8(&a);
  int32_t t1 = ((int32x8_t)((uint32x8_t)__builtin_convertvector(a, int32x8_t) * (uint32x8_t)__builtin_convertvector(SHUFFLE1(a, a), int32x8_t)))[0];
  own_signed(t1);
}

static void make_run(int32_t number) {
  body();
  own_text("<end>"); own_text("\n");
}

int main(void) {
  make_run(0);
  return 0;
}
