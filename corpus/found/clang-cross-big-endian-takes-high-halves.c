// RUN: %clang -O2 --target=aarch64_be-linux-gnu %s -o %t && %t
typedef double float64x8_t __attribute__((vector_size(64)));
typedef unsigned short uint16x8_t __attribute__((vector_size(16)));
float64x8_t a = {1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0};
volatile uint16x8_t out1;
int main(void) {
  out1 = __builtin_convertvector(a, uint16x8_t);
  if (out1[0] != 1) __builtin_abort();
}
