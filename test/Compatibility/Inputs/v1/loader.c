//===- loader.c - Loads a frozen program, and calls its functions ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// loader LIBRARY < PROGRAM prints what caller.c prints.

#include "offload-c/Program.h"
#include "program.inc"

#include <stdio.h>

static void report(enum OffloadErrorKind kind, const char *location,
                   const char *message, void *userData) {
  printf("error %d at %s: %s\n", kind, location, message);
}

int main(int argc, char **argv) {
  static char bytes[1 << 20];
  size_t size = fread(bytes, 1, sizeof(bytes), stdin);
  MlirStringRef library = mlirStringRefCreateFromCString(argv[1]);
  MlirOffloadProgram program = mlirOffloadProgramLoad(
      mlirStringRefCreate(bytes, size), 1, &library, report, NULL);
  if (mlirOffloadProgramIsNull(program))
    return 1;
  for (int f = 0; f < mlirOffloadProgramGetNumFunctions(program); ++f) {
    int32_t data[4][8] = {{1, 2, 3, 4, 5, 6, 7, 8}};
    OffloadMemRef1D_i32 rows[4];
    for (int i = 0; i < 4; ++i)
      rows[i] = (OffloadMemRef1D_i32){data[i], data[i], 0, {8}, {1}};
    void *values[] = {&rows[0], &rows[1], &rows[2], &rows[3]};
    const MlirOffloadFunction *function =
        mlirOffloadProgramGetFunction(program, f);
    printf("%s:\n", function->name);
    mlirOffloadCall(function, values, NULL, report, NULL);
  }
  mlirOffloadProgramDestroy(program);
  return 0;
}
