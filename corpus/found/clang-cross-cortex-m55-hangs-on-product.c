// RUN: %clang -O2 --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -c %s -o %t
typedef unsigned short uint16x8_t __attribute__((vector_size(16)));
typedef int int32x8_t __attribute__((vector_size(32)));
typedef unsigned uint32x8_t __attribute__((vector_size(32)));
uint16x8_t a;
int main(void) {
  int t1 = ((int32x8_t)((uint32x8_t)__builtin_convertvector(a, int32x8_t) * (uint32x8_t)__builtin_convertvector(__builtin_shufflevector(a, a, 2, 3, 6, 7, 10, 11, 14, 15), int32x8_t)))[0];
  if (t1 != 0) __builtin_abort();
}
