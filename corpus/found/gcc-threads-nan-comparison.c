/* { dg-do run } */
/* { dg-options "-O1" } */
double a, b = __builtin_nan("");
int main(void) {
  if (!(a < b)) {
    if (a >= b) __builtin_abort();
    if (a != b) return 0;
  }
  __builtin_abort();
}
