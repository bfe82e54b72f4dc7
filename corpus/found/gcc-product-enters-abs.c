/* { dg-do run } */
/* { dg-options "-O1 -fwrapv" } */
int a = 3;
int main(void) {
  if ((int)(__builtin_abs(a * 536870912) * 2u) != -1073741824) __builtin_abort();
}
