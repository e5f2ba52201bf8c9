// The native method of Neighbor.java. It spends nearly all its time in a
// kernel.

#include "twenty.h"

enum { Size = 1 << 22 };
static int32_t y[Size];

int32_t Java_Neighbor_addTwenty(void) {
  OffloadMemRef1D_i32 memref = {y, y, 0, {Size}, {1}};
  add20(&memref);
  return y[Size - 1];
}
