// RUN: %clang -nostdlibinc -O2 --target=mips64el-linux-gnuabi64 -march=mips64r6 -mmsa -mllvm -verify-machineinstrs -c %s -o %t
// mica-fuzz 0.3.0, from seed 204784053484543
#include <stdint.h>
#define bool _Bool
#define false 0
#define true 1
typedef char int_has_32_bits[sizeof(int) == 4 ? 1 : -1];
int putchar(int);
static void own_text(const char *text) { while (*text) putchar((unsigned char)*text++); }
static void own_hex(uint64_t n) {
  for (int shift = 60; shift >= 0; shift -= 4) putchar("0123456789ABCDEF"[(n >> shift) & 15]);
}
static double own_fabs(double x) { return x < 0 ? -x : x == 0 ? 0 : x; }
static int64_t own_llrint(double x) {
  /* From 2^52 up every double is whole, so adding that rounds. */
  volatile double shift = x < 0 ? -4503599627370496.0 : 4503599627370496.0, sum = x + shift;
  return (int64_t)(own_fabs(x) < 4503599627370496.0 ? sum - shift : x);
}

static unsigned long long bits(double x) {
  union { double value; uint64_t bits; } both = {x};
  return x != x ? 0x7FF8000000000000 : both.bits;
}

static volatile int32_t starts[2] = {0, 1};
static volatile double floats[1] = {0.0};
static int32_t run;
static int32_t position;
static float a;

static double read_float(void) {
  int32_t at = 0;
  at = starts[run] + position;
  position = position + 1;
  if (at < starts[run + 1]) return floats[at];
  return 0.0;
}

void body(void) {
  a = read_float();
  own_text("<float "); own_hex(bits((double)own_llrint(a))); own_text(">");
}

static void make_run(int32_t number) {
  body();
  own_text("<end>"); own_text("\n");
}

int main(void) {
  make_run(0);
  return 0;
}
