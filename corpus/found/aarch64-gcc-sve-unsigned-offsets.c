/* { dg-do run } */
/* { dg-options "-static -O3 -march=armv8.2-a+sve" } */
int a[69];
unsigned b = 4;
int main(void) {
  do {
    if (b < 2) return 0;
    b -= 2;
    a[b] = a[b] + 1;
  } while (1);
}
