void abort(void);
long long a = 1;
int main(void) {
  if ((long long)(((unsigned long long)a << 32) << 32) != 0) abort();
  return 0;
}
