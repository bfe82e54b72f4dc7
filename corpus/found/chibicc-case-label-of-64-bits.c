void abort(void);
long long a = -1;
int main(void) {
  switch (a) {
  case 9223372036854775807LL:
    abort();
    break;
  }
  return 0;
}
