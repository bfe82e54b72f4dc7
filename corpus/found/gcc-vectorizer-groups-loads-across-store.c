/* { dg-do run } */
/* { dg-options "-O3" } */
int a[7] = {[1] = 1}, b[65], c = 1;
int main(void) {
  do {
    b[17 + c * 4] = a[c] + b[c * 4 + 2];
    b[c * 4] = b[4 * c + 5];
    c++;
  } while (c <= 4);
  if (b[16] != 1) __builtin_abort();
}
