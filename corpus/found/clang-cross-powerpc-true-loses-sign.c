// RUN: %clang -O2 --target=powerpc-linux-gnu %s -o %t && %t
typedef double float64x2_t __attribute__((vector_size(16)));
typedef unsigned long long uint64x2_t __attribute__((vector_size(16)));
typedef short int16x8_t __attribute__((vector_size(16)));
typedef long long int64x2_t __attribute__((vector_size(16)));
typedef short int16x2_t __attribute__((vector_size(4)));
float64x2_t a;
volatile uint64x2_t out1;
volatile float64x2_t out2;
static inline uint64x2_t AS_uint64x2_int16x8(int16x8_t a) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  return (uint64x2_t)a;
#else
  int16x8_t n = (int16x8_t)a, r = n; for (int i = 0; i < 8; i++) r[i] = n[i ^ 3]; return (uint64x2_t)r;
#endif
}
void f(void) {
  float64x2_t c = {0};
  for (unsigned long long b = 0; b <= 1; b++)
    c = __builtin_convertvector((int64x2_t)(a == a), float64x2_t);
  out1 = AS_uint64x2_int16x8(__builtin_shufflevector(__builtin_convertvector(c, int16x2_t), (int16x2_t){0}, 0, 1, 0, 1, 0, 1, 0, 1));
  out2 = c;
  if (out2[0] != -1.0) __builtin_abort();
}
int main(void) {
  f();
}
