//===- Elements.h - Computing one element of an op's operands and results -*-
// C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_ELEMENTS_H
#define OFFLOAD_IMPORT_LINALG_ELEMENTS_H

#include "Dialect/Flow.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::offload {

/// An op on tensors with one result, and no reduction.
bool isPointwise(linalg::LinalgOp op);

/// Whether the op may become a part of a larger kernel, or is one already.
bool isInParallelLoop(Operation *op);

/// The tensor whose place a chain of ops has taken, if the source names one.
Value findDestination(Value tensor);

/// The sizes of the op's loops.
Values emitLoopSizes(Emitter &emit, linalg::LinalgOp op);

/// Where an operand's elements come from, past the ops that only fill, move,
/// repeat or widen them.
struct ElementSource {
  explicit ElementSource(OpOperand &operand);
  /// The element at this point of the loops of the operand's owner.
  Value emitAt(Emitter &emit, ValueRange point) const;

  /// A tensor, a memref or a scalar.
  Value value;
  AffineMap map;
  Type element;
};

/// What the op's body yields for one result at this point. `getArgument` is
/// asked only for the operands that count.
Value emitYielded(Emitter &emit, linalg::LinalgOp op, unsigned result,
                  ValueRange point,
                  function_ref<Value(OpOperand &)> getArgument);

/// Whether the result only combines terms, by an associative op.
bool isPlainReduction(linalg::LinalgOp op, unsigned result);
/// Runs such a reduction from `first`, at `point` of its parallel loops.
Value emitReduction(Emitter &emit, linalg::LinalgOp op, unsigned result,
                    Values point, ValueRange sizes, Value first,
                    function_ref<Value(OpOperand &, ValueRange)> getInput);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_ELEMENTS_H
