#include <math.h>
void abort(void);
double a = (double)NAN;
int main(void) {
  if (a <= a || 0) abort();
  return 0;
}
