/* { dg-do run } */
/* { dg-options "-O1" } */
volatile int in1 = -1;
int a = -2147483647 - 1, b;
int main(void) {
  b = in1;
  if (a < 0 && b < 0)
    if ((int)(0u - a) * (int)(0u - b) > 0) __builtin_abort();
}
