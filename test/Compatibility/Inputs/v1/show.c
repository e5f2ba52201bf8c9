//===- show.c - Prints a row for a frozen program -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "program.inc"

#include <stdio.h>

void show(const OffloadMemRef1D_i32 *row) __asm__("_mlir_ciface_show");
void show(const OffloadMemRef1D_i32 *row) {
  for (int i = 0; i < row->sizes[0]; ++i)
    printf(i ? " %d" : "%d", row->aligned[i]);
  printf("\n");
}
