/* { dg-do run } */
/* { dg-options "-O0" } */
int a;
int main(void) {
  if (1.0 / (0.0 - a) < 0.0) __builtin_abort();
}
