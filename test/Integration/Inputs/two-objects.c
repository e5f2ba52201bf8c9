// Calls into two modules, each made from add-number.mlir.

#include "one.h"
#include "twenty.h"
#include <stdio.h>

int main(void) {
  int32_t y[2] = {100, 200};
  OffloadMemRef1D_i32 memref = {y, y, 0, {2}, {1}};
  add1(&memref);
  printf("%d %d\n", y[0], y[1]);
  add20(&memref);
  printf("%d %d\n", y[0], y[1]);
}
