//===- Compiler.h - Passes, and compiling a module ----------------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Errors are diagnostics of the context. Its handlers may be called on another
// thread while the caller waits.

#ifndef OFFLOAD_C_COMPILER_H
#define OFFLOAD_C_COMPILER_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Adds our dialect, upstream's, and the extensions that the pipeline needs.
MLIR_CAPI_EXPORTED void
mlirOffloadRegisterDialects(MlirDialectRegistry registry);

/// Lets `mlirParsePassPipeline` find our passes, `offload-pipeline` and
/// upstream's passes.
MLIR_CAPI_EXPORTED void mlirOffloadRegisterPasses(void);

/// Makes optimisations say what they did, as diagnostics of severity `remark`.
MLIR_CAPI_EXPORTED void mlirOffloadEnableRemarks(MlirContext context);

/// Parses and verifies text or bytecode; null on failure. `name` is the file
/// name in locations. A function's arguments keep their names from the text.
MLIR_CAPI_EXPORTED MlirModule mlirOffloadParse(MlirContext context,
                                               MlirStringRef source,
                                               MlirStringRef name);

/// Adds the pipeline to a pass manager that runs on `builtin.module`. `options`
/// are those of `--offload-pipeline`, such as "target=sm_90,cpu O=2 auto". Bad
/// options fail the run.
MLIR_CAPI_EXPORTED void mlirOffloadBuildPipeline(MlirOpPassManager pm,
                                                 MlirStringRef options);

typedef enum MlirOffloadOutput {
  /// For `mlirOffloadProgramLoad`, on a machine with this kind of CPU. It takes
  /// no linker to make or to load.
  MlirOffloadOutputProgram,
  MlirOffloadOutputObject,
  MlirOffloadOutputShared,
  MlirOffloadOutputExecutable,
  MlirOffloadOutputLLVM,
  MlirOffloadOutputHeader,
} MlirOffloadOutput;

/// Compiles a copy of the module, and passes the whole output to `callback` in
/// one call on the caller's thread. `options` are as above.
MLIR_CAPI_EXPORTED MlirLogicalResult mlirOffloadCompile(
    MlirModule module, MlirStringRef options, MlirOffloadOutput output,
    MlirStringCallback callback, void *userData);

/// Gives text that changes whenever the same module and options could compile
/// to something else: with this library, LLVM, the toolkits, the CPU, or what
/// `target=native` means. It serves as part of a cache's key.
MLIR_CAPI_EXPORTED void
mlirOffloadDescribeToolchain(MlirStringCallback callback, void *userData);

/// The same for these options alone. It starts CUDA only if they need it.
MLIR_CAPI_EXPORTED void
mlirOffloadDescribeToolchainFor(MlirStringRef options,
                                MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_C_COMPILER_H
