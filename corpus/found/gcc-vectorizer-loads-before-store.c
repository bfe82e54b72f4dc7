/* { dg-do run } */
/* { dg-options "-O2" } */
unsigned long long a[128], b[128];
signed char c[128] = {[120] = 1};
int main(void) {
  for (int i = 15; i >= 1; i--) {
    b[8] = a[i * 8];
    a[i * 8 - 7] = c[i * 8];
    b[i * 8 + 1] = a[i * 8 + 1];
    a[i * 8 - 6] = c[i * 8 + 1];
    a[i * 8 - 5] = c[i * 8 + 2];
    a[i * 8 - 4] = c[i * 8 + 3];
    a[i * 8 - 3] = c[i * 8 + 4];
    a[i * 8 - 2] = c[i * 8 + 5];
    a[i * 8 - 1] = c[i * 8 + 6];
    a[i * 8] = c[i * 8 + 7];
  }
  if (b[113] != 1) __builtin_abort();
}
