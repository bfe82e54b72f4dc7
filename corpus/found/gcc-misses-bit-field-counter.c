/* { dg-do compile } */
/* { dg-options "-O2" } */
/* { dg-final { scan-assembler-not "marker_2_" } } */
struct test_bits_s { int a : 3; };
volatile unsigned long long s;
void marker_2_(void);
int main(void) {
  struct test_bits_s l = {0};
  do {
    l.a = l.a + 1;
    s = 31;
    if (l.a > 2)
      marker_2_();
  } while (l.a < 2);
}
