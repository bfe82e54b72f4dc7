// RUN: %clang -O1 -S %s -o - | not grep marker_2_
void marker_2_(void);
int main(void) {
  int b = 2147483619, c = 0;
  do {
    if (c == b)
      marker_2_();
    if (b + 1LL > 2147483647) return 0;
    b++;
    c = 0;
    for (int a = 0; a <= 0; a++) {
      c += 2;
      if (b == 2147483638) break;
    }
  } while (1);
}
