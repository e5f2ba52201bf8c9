//===- jit.c - Compiles saxpy from standard input, and calls it -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload-c/Compiler.h"
#include "offload-c/Program.h"

#include <stdio.h>

static void report(enum OffloadErrorKind kind, const char *location,
                   const char *message, void *userData) {
  fprintf(stderr, "%s: error: %s\n", location, message);
}

static void load(MlirStringRef bytes, void *program) {
  *(MlirOffloadProgram *)program =
      mlirOffloadProgramLoad(bytes, 0, NULL, report, NULL);
}

static MlirOffloadProgram compile(MlirStringRef source) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirOffloadRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  MlirModule module = mlirOffloadParse(
      context, source, mlirStringRefCreateFromCString("saxpy.mlir"));
  MlirOffloadProgram program = {NULL};
  if (!mlirModuleIsNull(module)) {
    mlirOffloadCompile(module, mlirStringRefCreateFromCString("target=native"),
                       MlirOffloadOutputProgram, load, &program);
    mlirModuleDestroy(module);
  }
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return program;
}

int main(void) {
  static char text[4096];
  MlirOffloadProgram program =
      compile(mlirStringRefCreate(text, fread(text, 1, sizeof(text), stdin)));
  if (mlirOffloadProgramIsNull(program))
    return 1;

  const MlirOffloadFunction *axpy =
      mlirOffloadProgramLookup(program, mlirStringRefCreateFromCString("axpy"));
  float a = 2, x[] = {1, 2, 3}, y[] = {10, 10, 10};
  struct {
    float *allocated, *aligned;
    int64_t offset, size, stride;
  } in = {x, x, 0, 3, 1}, out = {y, y, 0, 3, 1};
  void *values[] = {&a, &in, &out};
  bool ran = axpy && mlirLogicalResultIsSuccess(
                         mlirOffloadCall(axpy, values, NULL, report, NULL));
  if (ran)
    printf("%g %g %g\n", y[0], y[1], y[2]);
  mlirOffloadProgramDestroy(program);
  return !ran;
}
