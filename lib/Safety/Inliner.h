//===- Inliner.h - Making one structured body of a kernel -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_INLINER_H
#define OFFLOAD_LIB_SAFETY_INLINER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Inlines every call in kernels, so that each rule is checked on one body.
class Inliner {
public:
  /// Callees are taken from `module`.
  explicit Inliner(ModuleOp module) : module(module), symbols(module) {}

  /// Leaves `root` with no calls, branches or `affine` ops.
  LogicalResult run(Operation *root);

  /// Erases the functions that only kernels called, or that only they could.
  void eraseDeviceFunctions();

private:
  func::FuncOp lookup(func::CallOp call) {
    return symbols.lookup<func::FuncOp>(call.getCallee());
  }
  bool usesGpuOps(Operation *function);
  FailureOr<int64_t> measure(Operation *function);

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<Operation *, int64_t> sizes;
  DenseSet<Operation *> active;
};

/// Replaces the `affine` ops in `root`, and `root` itself if it is one.
LogicalResult expandAffine(Operation *root);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_INLINER_H
