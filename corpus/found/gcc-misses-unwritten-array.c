/* { dg-do compile } */
/* { dg-options "-O3" } */
/* { dg-final { scan-assembler-not "marker_1_" } } */
static long long g2;
static signed char a1[72];
void marker_1_(void);
void marker_2_(void);
static unsigned short f1(signed char p3, signed char (*p4)[72]) {
  signed char p4_2[72]; __builtin_memmove(p4_2, *p4, sizeof p4_2);
  unsigned short v6 = 0, result = 0;
  switch (p3 + 1) {
  case 0:
    marker_1_();
    break;
  case 1:
    marker_2_();
    v6 = g2;
    break;
  }
  result = v6;
  return result;
}
int main(void) {
  if (f1(a1[0], &a1) != 0) {
  }
}
