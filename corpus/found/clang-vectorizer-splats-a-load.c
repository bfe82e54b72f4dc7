// RUN: %clang -O2 -mavx2 %s -o %t && %t
int a[40] = {[32] = 1}, b;
int main(void) {
  int c = 0;
  do {
    if ((0 == a[c + 1]) == (1 == a[a[c]]))
      b = 1;
    c++;
  } while (c != 32);
  if (b != 1) __builtin_abort();
}
