signed char a = -1;
int main(void) {
  if ((unsigned short)a != 65535) __builtin_abort();
  return 0;
}
