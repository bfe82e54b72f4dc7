void abort(void);
volatile unsigned long long s;
int main(void) {
  unsigned char a = 0, b = 0;
  if (a == 0) {
  }
  do {
    s = s * 31 + 1;
    if (b + 1 > 255) {
      if (s != 13428905611804938240ULL) abort();
      return 0;
    }
    b++;
  } while (1);
  return 0;
}
