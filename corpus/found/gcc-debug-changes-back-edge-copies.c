/* { dg-do compile } */
/* { dg-options "-O2 -fcompare-debug" } */
int a[16], b[16];
int main(void) {
  int c = 0, d = 0, e = 0;
  for (int i = 0; i <= 8; i++) {
    a[1] = c;
    a[0] = d;
    c = b[i];
    d = e;
    e = i;
  }
}
