// RUN: %clang -std=c11 -w -fno-crash-diagnostics -ffp-contract=off -lm -O1 -march=x86-64-v4 -mprefer-vector-width=512 -c %s -o %t
// mica-fuzz 0.3.0, from seed 196650203575371
#include <stdint.h>
#include <stdio.h>
#ifndef __has_builtin
#define __has_builtin(name) 0
#endif

typedef int8_t int8x64_t __attribute__((vector_size(64)));
typedef uint8_t uint8x64_t __attribute__((vector_size(64)));
static volatile int32_t starts[2] = {0, 1};
static volatile int64_t integers[1] = {0};
static int32_t run;
static int32_t position;
static int8x64_t a;

static inline __attribute__((always_inline)) int8x64_t SHUFFLE1(int8x64_t a, int8x64_t b) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, 32, 96, 33, 97, 34, 98, 35, 99, 36, 100, 37, 101, 38, 102, 39, 103, 40, 104, 41, 105, 42, 106, 43, 107, 44, 108, 45, 109, 46, 110, 47, 111, 48, 112, 49, 113, 50, 114, 51, 115, 52, 116, 53, 117, 54, 118, 55, 119, 56, 120, 57, 121, 58, 122, 59, 123, 60, 124, 61, 125, 62, 126, 63, 127);
#else
  return __builtin_shuffle(a, b, (int8x64_t){32, 96, 33, 97, 34, 98, 35, 99, 36, 100, 37, 101, 38, 102, 39, 103, 40, 104, 41, 105, 42, 106, 43, 107, 44, 108, 45, 109, 46, 110, 47, 111, 48, 112, 49, 113, 50, 114, 51, 115, 52, 116, 53, 117, 54, 118, 55, 119, 56, 120, 57, 121, 58, 122, 59, 123, 60, 124, 61, 125, 62, 126, 63, 127});
#endif
}

static int64_t read_integer(void) {
  int32_t at = 0;
  at = starts[run] + position;
  position = position + 1;
  if (at < starts[run + 1]) return integers[at];
  return 0;
}

static __attribute__((noinline)) void write_int8x64_(int8x64_t a_2) {
  int32_t i = 0;
  printf("%d", a_2[0]);
  for (int32_t c1 = 1; c1 <= 63; c1++) {
    i = c1;
    printf(" %d", a_2[i]);
  }
}

static __attribute__((noinline)) void read_int8x64_(int8x64_t *r) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 63; c1++) {
    i = c1;
    (*r)[i] = read_integer();
  }
}

void body(void) {
  read_int8x64_(&a);
  int8x64_t t1 = (int8x64_t)((uint8x64_t)SHUFFLE1(a, a) * (uint8x64_t)SHUFFLE1(a, a));
  write_int8x64_(t1);
}

static void make_run(int32_t number) {
  body();
  printf("<end>\n");
}

int main(void) {
  make_run(0);
  return 0;
}
