struct global_bits_s { unsigned a : 32; };
struct global_bits_s g;
int main(void) {
  g.a = 2147483648u;
  return 0;
}
