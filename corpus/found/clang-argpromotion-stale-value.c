// RUN: %clang -O3 %s -o %t && %t
static int a = 1;
static unsigned s;
static void f(int b, int *c) {
  s = s + *c;
  if (b == 0) return;
  a = 0;
  f(0, &b);
  f(b - 1, c);
}
int main(void) {
  f(2, &a);
  if (s != 4) __builtin_abort();
}
