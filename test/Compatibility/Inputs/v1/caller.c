//===- caller.c - Calls the functions of a frozen program -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Runtime/Runtime.h"
#include "program.inc"

#include <stdio.h>

typedef const OffloadMemRef1D_i32 *Row;

static void report(enum OffloadErrorKind kind, const char *location,
                   const char *message, void *userData) {
  printf("error %d at %s: %s\n", kind, location, message);
}

static void call(const char *name, void (*function)(Row, Row, Row, Row)) {
  int32_t data[4][8] = {{1, 2, 3, 4, 5, 6, 7, 8}};
  OffloadMemRef1D_i32 rows[4];
  for (int i = 0; i < 4; ++i)
    rows[i] = (OffloadMemRef1D_i32){data[i], data[i], 0, {8}, {1}};
  printf("%s:\n", name);
  function(&rows[0], &rows[1], &rows[2], &rows[3]);
  offloadSynchronize();
  offloadClearError();
}

int main(void) {
  offloadSetErrorHandler(report, NULL);
  call("strategies", strategies);
  call("reductions", reductions);
  call("launches", launches);
  call("transfers", transfers);
  call("refused", refused);
  call("faulting", faulting);
  return 0;
}
