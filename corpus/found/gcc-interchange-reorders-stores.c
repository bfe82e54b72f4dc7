/* { dg-do run } */
/* { dg-options "-O3" } */
int a[32], b[37], c, d;
int main(void) {
  c = 8;
  b[0] = 1;
  do {
    c--;
    d = 26;
    do {
      d--;
      a[d + c - 1] = 1 + b[d];
    } while (d != 0);
  } while (1 != c);
  if (a[1] != 1) __builtin_abort();
}
