/* { dg-do run } */
/* { dg-options "-O1" } */
volatile long long in = -9223372036854775807LL - 1;
unsigned long long s;
int main(void) {
  long long a = 0;
  a = in;
  s = a / -2;
  s = s + (long long)(0ULL - a) / -2;
  if (s != 9223372036854775808ULL) __builtin_abort();
}
