//===- Copier.h - Computing a value somewhere else --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DIALECT_COPIER_H
#define OFFLOAD_DIALECT_COPIER_H

#include "Dialect/Emitter.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::offload {

/// Copies what a value needs, as ops that may run anywhere: a branch becomes a
/// choice, and no division traps. Equal ops are made once.
class Copier {
public:
  /// The ops that `isInside` leaves out are in reach, and need no copy.
  Copier(Emitter &emit, std::function<bool(Operation *)> isInside)
      : emit(emit), isInside(std::move(isInside)) {}

  /// Copies a kernel's values to the host, for this launch of it. A region's
  /// buffer and sizes, and the launch's, must be taken at the kernel's start.
  Copier(Emitter &emit, KernelOp kernel, ValueRange args, ValueRange threads);

  /// Null if it needs an op with effects, or a loop.
  Value copy(Value value, unsigned depth = 0);

  IRMapping mapping;

private:
  Value copyChoice(scf::IfOp branch, unsigned result);
  Operation *unique(Operation *op);

  Emitter &emit;
  std::function<bool(Operation *)> isInside;
  std::map<size_t, SmallVector<Operation *, 1>> made;
  /// By the divisor that they had before it was guarded.
  DenseMap<std::tuple<OperationName, Value, Value>, Value> quotients;
};

} // namespace mlir::offload

#endif // OFFLOAD_DIALECT_COPIER_H
