//===- Common.h - What the C API's tests share ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_CAPI_COMMON_H
#define OFFLOAD_TEST_CAPI_COMMON_H

#include "offload-c/Compiler.h"
#include "offload-c/Program.h"

#include "mlir-c/Diagnostics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static inline void print(MlirStringRef part, void *unused) {
  (void)unused;
  fwrite(part.data, 1, part.length, stdout);
}

static inline MlirLogicalResult onDiagnostic(MlirDiagnostic diagnostic,
                                             void *unused) {
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), print, unused);
  printf(": ");
  mlirDiagnosticPrint(diagnostic, print, unused);
  printf("\n");
  return mlirLogicalResultSuccess();
}

static inline void onError(enum OffloadErrorKind kind, const char *location,
                           const char *message, void *unused) {
  (void)unused;
  printf("error %d at %s: %s\n", kind, location, message);
}

static inline MlirContext createContext(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirOffloadRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(context, onDiagnostic, NULL, NULL);
  return context;
}

static inline MlirModule parseFile(MlirContext context, const char *path) {
  static char source[1 << 16];
  FILE *file = fopen(path, "r");
  if (!file)
    exit(2);
  size_t size = fread(source, 1, sizeof source, file);
  fclose(file);
  return mlirOffloadParse(context, mlirStringRefCreate(source, size),
                          text("input"));
}

/// Keeps a copy of the bytes in an `MlirStringRef`.
static inline void keep(MlirStringRef bytes, void *copy) {
  char *data = (char *)malloc(bytes.length);
  for (size_t i = 0; i < bytes.length; ++i)
    data[i] = bytes.data[i];
  *(MlirStringRef *)copy = mlirStringRefCreate(data, bytes.length);
}

#endif // OFFLOAD_TEST_CAPI_COMMON_H
