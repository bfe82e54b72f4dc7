/* { dg-do run } */
/* { dg-options "-O2 -Os" } */
static int a[8], b;
int main(void) {
  int c1 = -3, *a_at = &a[c1 + 3];
  for (; a_at < &a[8]; c1++, a_at++) {
    b = c1;
    if (b < -3 || b > 4) __builtin_unreachable();
    *a_at = b & 1;
  }
}
