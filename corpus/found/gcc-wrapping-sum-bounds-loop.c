/* { dg-do run } */
/* { dg-options "-O1" } */
long long a;
void f(long long b) {
  long long c = 0, d = 0;
  do {
    d = c + 9223372036854775807ULL;
    if (d < 0) return;
    c += 9223372036854775807LL;
  } while (c != b);
  __builtin_abort();
}
int main(void) {
  f(a);
}
