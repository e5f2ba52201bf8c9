//===- HostEffects.h - What host code may do to buffers ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_HOST_HOSTEFFECTS_H
#define OFFLOAD_LIB_HOST_HOSTEFFECTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// The effects of one op, without those of the ops nested in it.
struct HostEffects {
  enum Kind : uint8_t { Read, Write, Free };
  SmallVector<std::pair<Value, Kind>, 2> buffers;
  /// It may touch any memory.
  bool unknown = false;
};

/// Summarises a module's functions.
class HostAnalysis {
public:
  explicit HostAnalysis(ModuleOp module) : symbols(module) {}

  /// The callee, if this is a call of a function with a body.
  func::FuncOp getCallee(Operation *op);

  /// Whether `op`, an op in it, or a function that they call, is a launch.
  /// The end of a list's check by kernels counts as one.
  bool launches(Operation *op);

  /// Launches, and calls of functions that launch, have none.
  HostEffects getEffects(Operation *op);

  /// Whether the op's regions run on the calling thread, while it does.
  static bool isSequential(Operation *op);
  /// Whether all the ops between this one and its function are such.
  static bool runsInSequence(Operation *op);

  SymbolTable symbols;

private:
  /// In terms of the function's arguments.
  const HostEffects &summarize(func::FuncOp function);

  DenseMap<Operation *, bool> launching;
  std::map<Operation *, HostEffects> summaries;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_HOST_HOSTEFFECTS_H
