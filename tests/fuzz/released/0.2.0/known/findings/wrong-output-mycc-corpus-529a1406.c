// mica-fuzz 0.2.0, from seed 12
#include <stdint.h>
#include <stdio.h>

static int position;
static volatile int64_t integers[1] = {7};
static int64_t read_integer(void) { return position++ < 1 ? integers[position - 1] : 0; }

static int32_t a;

void body(void) {
  a = read_integer();
  printf("%d\n", a ^ 5);
}

int main(void) {
  body();
  puts("<end>");
  return 0;
}
