// Maps an array with OpenMP, and lets our kernel update the device's copy.

#include "twenty.h"
#include <stdio.h>

int main(void) {
  int32_t y[2] = {100, 200}, seen = 0;
  OffloadMemRef1D_i32 memref = {y, y, 0, {2}, {1}};
#pragma omp target data map(tofrom : y)
  {
#pragma omp target
    y[1] += 3;
    add20(&memref);
#pragma omp target map(from : seen)
    seen = y[1];
    printf("device %d, host %d\n", seen, y[1]);
  }
  printf("host %d %d\n", y[0], y[1]);
}
