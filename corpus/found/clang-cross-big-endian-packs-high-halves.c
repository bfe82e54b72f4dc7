// RUN: %clang -O2 --target=aarch64_be-linux-gnu %s -o %t && %t
int a, c;
short d[20] = {[1] = 1};
int main(void) {
  do {
    a = a + (short)c * d[c];
    c++;
  } while (c != 16);
  if (a != 1) __builtin_abort();
}
