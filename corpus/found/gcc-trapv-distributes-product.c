/* { dg-do run } */
/* { dg-options "-O1 -ftrapv" } */
long long a = 4611686018427387904LL;
int main(void) {
  if ((a - 1) * 2 + 1 != 9223372036854775807LL) __builtin_abort();
}
