// Calls header.mlir through its generated header, as C and as C++.
#include "module.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  float data[] = {1, 2, 3, 4, 5};
  OffloadMemRef1D_f32 odd = {data, data, 1, {2}, {2}};
  scale(10, &odd);
  printf("%g %g %g %g %g\n", data[0], data[1], data[2], data[3], data[4]);

  pair_results both;
  pair(&both, -7, 0.5);
  printf("%g %d\n", both.result0, both.result1);
  printf("%d %d %d\n", a_b_c(true), a_b_c(false), delete_(-3));

  OffloadMemRef1D_f32 first = {data, data, 0, {2}, {1}}, made;
  squares(&made, &first);
  printf("%d: %g %g\n", (int)made.sizes[0], made.aligned[0], made.aligned[1]);
  free(made.allocated);
  return 0;
}
