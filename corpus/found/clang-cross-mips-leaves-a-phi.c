// RUN: %clang -O2 --target=mips64el-linux-gnuabi64 -march=mips64r6 -mmsa -c %s -o %t
typedef double float64x2_t __attribute__((vector_size(16)));
typedef long long int64x2_t __attribute__((vector_size(16)));
float64x2_t a, b, c;
static inline long long REDUCE_OR_int64x2(int64x2_t a) { unsigned long long r = a[0]; for (int i = 1; i < 2; i++) r |= a[i]; return r; }
int main(void) {
  a = b;
  long long t1 = REDUCE_OR_int64x2((int64x2_t)(c >= a));
  if (t1 == 0)
    a = c;
}
