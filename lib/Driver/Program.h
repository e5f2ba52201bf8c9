//===- Program.h - Compiled code that loads with no linker ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DRIVER_PROGRAM_H
#define OFFLOAD_LIB_DRIVER_PROGRAM_H

#include "Driver/Signature.h"
#include "offload/Pipelines/Pipelines.h"

namespace mlir::offload {

struct Program {
  /// Object files. The second is empty unless kernels are linked to the first.
  std::string host, kernels;
  std::string runtime, cpuLevel;
  std::vector<Signature> signatures;

  /// The host's constructors and destructors are behind these two functions.
  static constexpr StringLiteral start = "offload.start", stop = "offload.stop";
  /// A function that takes pointers to the arguments and results of a
  /// signature, if that is callable.
  static std::string getCallerName(size_t signature);

  /// Users store these bytes, so `read` must go on accepting every version.
  std::string write() const;
  static llvm::Expected<Program> read(StringRef bytes);
};

/// Errors are diagnostics.
FailureOr<Program> compileProgram(ModuleOp module, PipelineOptions options);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DRIVER_PROGRAM_H
