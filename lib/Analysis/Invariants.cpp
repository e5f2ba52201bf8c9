//===- Invariants.cpp - Values that all threads share ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Invariants.h"

#include "Dialect/Divisions.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::offload;

/// Gathers the ops that an invariant value needs, in order.
static bool sliceInvariant(Value value, SetVector<Operation *> &ops,
                           unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return isa<KernelOp>(value.getParentRegion()->getParentOp());
  if (ops.contains(op))
    return true;
  if (depth > 32 || !canSpeculate(op) || op->getNumRegions() ||
      isa<gpu::GPUDialect>(op->getDialect()) || isa<ThreadNumberOp>(op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return sliceInvariant(operand, ops, depth + 1);
      }))
    return false;
  ops.insert(op);
  return true;
}

bool offload::isInvariant(Value value) {
  SetVector<Operation *> ops;
  return sliceInvariant(value, ops);
}

Value offload::copyInvariant(Emitter &emit, Value value) {
  SetVector<Operation *> ops;
  sliceInvariant(value, ops);
  IRMapping mapping;
  for (Operation *op : ops)
    emit.clone(*op, mapping);
  return mapping.lookupOrDefault(value);
}
