//===- JIT.h - Compiling a module into this process -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_PIPELINES_JIT_H
#define OFFLOAD_LIB_PIPELINES_JIT_H

#include "offload/Pipelines/Pipelines.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::offload {

/// A module whose code and images are loaded. On the stream runtime it needs no
/// linker. It can call the C library, MLIR's runner utilities, and `libraries`.
class JIT {
public:
  /// Errors are diagnostics.
  static std::unique_ptr<JIT> create(ModuleOp module, PipelineOptions options,
                                     ArrayRef<std::string> libraries = {});
  JIT(const JIT &) = delete;
  ~JIT();

  /// Null if there is no such function.
  void *lookup(StringRef name);

private:
  explicit JIT(std::unique_ptr<llvm::orc::LLJIT> engine);
  std::unique_ptr<llvm::orc::LLJIT> engine;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_PIPELINES_JIT_H
