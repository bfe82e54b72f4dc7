// RUN: %clang -nostdlibinc -O2 --target=i686-linux-gnu -march=skylake-avx512 -O0 -mllvm -verify-machineinstrs -c %s -o %t
// mica-fuzz 0.3.0, from seed 261642084531956
#include <stdint.h>
#define bool _Bool
#define false 0
#define true 1
typedef char int_has_32_bits[sizeof(int) == 4 ? 1 : -1];
int putchar(int);
static void own_text(const char *text) { while (*text) putchar((unsigned char)*text++); }

static volatile int32_t starts[2] = {0, 1};
static volatile double floats[1] = {0.0};
static int32_t run;
static int32_t position;
static double a;

static double read_float(void) {
  int32_t at = 0;
  at = starts[run] + position;
  position = position + 1;
  if (at < starts[run + 1]) return floats[at];
  return 0.0;
}

void body(void) {
  a = read_float();
}

static void make_run(int32_t number) {
  body();
  own_text("<end>"); own_text("\n");
}

int main(void) {
  make_run(0);
  return 0;
}
