/* { dg-do run } */
/* { dg-options "-static -O2" } */
signed char a[4] = {1};
signed char f(signed char b) {
  signed char result = 0;
  for (signed char b_2 = 0; b_2 <= 3; b_2++)
    a[0] = a[b_2] + a[3 - b_2];
  return result;
}
int main(void) {
  f(f(0));
  if (a[0] != 0) __builtin_abort();
}
