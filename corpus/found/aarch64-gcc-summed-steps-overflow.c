/* { dg-do run } */
/* { dg-options "-static -O2" } */
void nest7(void) {
  int i11 = 0, v3 = 0, v4 = 0, *i11_p = &i11, **i11_pp = &i11_p, *v3_p = &v3;
  int **v3_pp = &v3_p, *v4_p = &v4, **v4_pp = &v4_p;
  **v3_pp = -2147483647 - 1;
  do {
    **i11_pp = i11 + 536870911;
    if ((long long)**v3_pp * **v4_pp > 2147483647) __builtin_exit(0);
    v4 = **v3_pp + i11;
    **v3_pp = **v3_pp + 2147483647;
  } while (i11 != 2147483646);
}
void test(void) {
  nest7();
}
int main(void) { test(); }
