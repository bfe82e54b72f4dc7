/* { dg-do run } */
/* { dg-options "-O3" } */
volatile int in1 = -2;
unsigned char a;
int b;
unsigned s;
int main(void) {
  int c[4] = {1};
  b = in1;
  unsigned char t1 = a + 253;
  for (unsigned char c2 = 253; c2 <= t1; c2++) {
    if (-2 <= b)
      a = c[b + 2];
  }
  s = a;
  if (s != 1) __builtin_abort();
}
