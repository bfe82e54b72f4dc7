// mica-fuzz 0.3.0, from seed 123795648475757
#include <stdint.h>
#include <stdio.h>

static unsigned long long bits(double x) {
  union { double value; uint64_t bits; } both = {x};
  return x != x ? 0x7FF8000000000000 : both.bits;
}

static volatile int32_t starts[2] = {0, 1};
static volatile double floats[1] = {0.0};
static int32_t run;
static int32_t position;

static double read_float(void) {
  int32_t at = 0;
  at = starts[run] + position;
  position = position + 1;
  if (at < starts[run + 1]) return floats[at];
  return 0.0;
}

static void f(void) {
  double a = 0;
  a = read_float();
  printf("%s", a >= 0 ? "TRUE" : "FALSE");
  printf("%s", a / -0.0 <= 0 ? "TRUE" : "FALSE");
  printf("<float %016llX>", bits(a));
}

void body(void) {
  f();
}

static void make_run(int32_t number) {
  body();
  printf("<end>\n");
}

int main(void) {
  make_run(0);
  return 0;
}
