//===- main.c - Calls a kernel that CMake compiled ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "saxpy.h"

#include <stdio.h>

int main(void) {
  float x[] = {1, 2, 3}, y[] = {10, 10, 10};
  OffloadMemRef1D_f32 in = {x, x, 0, {3}, {1}}, out = {y, y, 0, {3}, {1}};
  axpy(2, &in, &out);
  printf("%g %g %g\n", y[0], y[1], y[2]);
  return 0;
}
