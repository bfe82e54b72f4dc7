// mica-fuzz 0.2.0, from seed 170823057600520
#include <stdio.h>

void p0_body(void) {
}

void p0_main(void) {
  p0_body();
  puts("<end>");
}

void p1_body(void) {
}

void p1_main(void) {
  p1_body();
  puts("<end>");
}

void (*volatile programs[])(void) = {p0_main, p1_main};

int main(void) {
  for (int i = 0; i < 2; i++) programs[i]();
  return 0;
}
