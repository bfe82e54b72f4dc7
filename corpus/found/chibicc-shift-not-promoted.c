void abort(void);
unsigned char a = 128;
int main(void) {
  if ((unsigned char)(a << 1) != 0) abort();
  return 0;
}
