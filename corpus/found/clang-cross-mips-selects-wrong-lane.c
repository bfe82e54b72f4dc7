// mica-fuzz 0.3.0, from seed 31348464462582
#include <stdint.h>
#define bool _Bool
#define false 0
#define true 1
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

typedef uint32_t uint32x8_t __attribute__((vector_size(32)));
typedef int32_t int32x8_t __attribute__((vector_size(32)));
typedef uint32_t uint32x4_t __attribute__((vector_size(16)));
static volatile int32_t starts[2] = {0, 13};
static volatile int64_t integers[13] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  1};
static int32_t run;
static int32_t position;
static uint32x8_t a;
static uint32x8_t b;
static int32x8_t c;

static int64_t read_integer(void) {
  int32_t at = 0;
  at = starts[run] + position;
  position = position + 1;
  if (at < starts[run + 1]) return integers[at];
  return 0;
}

static void greater_equal_int32x8(int32x8_t *r, int32x8_t a_2, int32x8_t b_2) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    if (a_2[i] >= b_2[i]) {
      (*r)[i] = -1;
    } else {
      (*r)[i] = 0;
    }
  }
}

static void convert_uint32x8(uint32x8_t *r, int32x8_t a_2) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    (*r)[i] = a_2[i];
  }
}

static void less_equal_int32x8(int32x8_t *r, uint32x8_t a_2, uint32x8_t b_2) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    if (a_2[i] <= b_2[i]) {
      (*r)[i] = -1;
    } else {
      (*r)[i] = 0;
    }
  }
}

static void select_uint32x8(uint32x8_t *r, int32x8_t a_2, uint32x8_t b_2, uint32x8_t c_2) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    if (a_2[i] != 0) {
      (*r)[i] = b_2[i];
    } else {
      (*r)[i] = c_2[i];
    }
  }
}

static void shuffle_uint32x4(uint32x4_t *r, uint32x8_t a_2, uint32x8_t b_2) {
  (*r)[0] = a_2[4];
  (*r)[1] = a_2[7];
  (*r)[2] = b_2[4];
  (*r)[3] = b_2[5];
}

static __attribute__((noinline)) void write_uint32x4(uint32x4_t a_2) {
  int32_t i = 0;
  own_unsigned(a_2[0]);
  for (int32_t c1 = 1; c1 <= 3; c1++) {
    i = c1;
    own_text(" "); own_unsigned(a_2[i]);
  }
}

static __attribute__((noinline)) void read_uint32x8(uint32x8_t *r) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    (*r)[i] = read_integer();
  }
}

static __attribute__((noinline)) void read_int32x8(int32x8_t *r) {
  int32_t i = 0;
  for (int32_t c1 = 0; c1 <= 7; c1++) {
    i = c1;
    (*r)[i] = read_integer();
  }
}

void body(void) {
  int32x8_t v2;
  int32x8_t v3;
  uint32x8_t v4;
  int32x8_t v5;
  uint32x8_t v6;
  uint32x4_t v7;
  read_int32x8(&c);
  read_uint32x8(&b);
  v2 = (int32x8_t){0} + 1;
  greater_equal_int32x8(&v3, c, v2);
  convert_uint32x8(&v4, v3);
  less_equal_int32x8(&v5, b, a);
  select_uint32x8(&v6, v5, b, a);
  shuffle_uint32x4(&v7, v4, v6);
  uint32x4_t t1 = v7;
  write_uint32x4(t1);
}

static void make_run(int32_t number) {
  body();
  own_text("<end>"); own_text("\n");
}

int main(void) {
  make_run(0);
  return 0;
}
