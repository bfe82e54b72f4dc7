// RUN: %clang -O2 --target=s390x-linux-gnu -march=z15 -c %s -o %t
typedef double float64x2_t __attribute__((vector_size(16)));
typedef unsigned char uint8x4_t __attribute__((vector_size(4)));
float64x2_t a;
int b;
volatile uint8x4_t out1;
int main(void) {
  a[b] = 0;
  out1 = __builtin_convertvector(__builtin_shufflevector(a, a, 0, 2, 0, 2), uint8x4_t) / 5;
}
