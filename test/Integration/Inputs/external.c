// What Launches/external.mlir launches. A CPU device's pointers work here.

#include <stdint.h>

void scale(void *stream, int32_t factor, int64_t size, const int32_t *x,
           int32_t *y) {
  (void)stream;
  for (int64_t i = 0; i < size; ++i)
    y[i] = factor * x[i];
}
