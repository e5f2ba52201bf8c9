// Asks for unified shared memory, and lets our kernel and OpenMP's take turns.

#include "twenty.h"
#include <stdio.h>

#pragma omp requires unified_shared_memory

int main(void) {
  int32_t y[2] = {100, 200}, *pointer = y;
  OffloadMemRef1D_i32 memref = {y, y, 0, {2}, {1}};
  add20(&memref);
#pragma omp target
  pointer[1] += 3;
  add20(&memref);
  printf("%d %d\n", y[0], y[1]);
}
