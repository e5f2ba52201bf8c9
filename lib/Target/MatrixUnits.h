//===- MatrixUnits.h - A target's matrix instructions -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TARGET_MATRIXUNITS_H
#define OFFLOAD_TARGET_MATRIXUNITS_H

#include "Dialect/Flow.h"

namespace mlir::offload {

/// Each method builds the instructions for one op, and gives its results.
class MatrixUnits {
public:
  virtual ~MatrixUnits() = default;

  /// It takes addresses in place of the op's buffer and of its load.
  virtual void lower(Emitter &emit, CopyAheadOp op, Value to,
                     Value from) const = 0;
  virtual void lower(Emitter &emit, EndCopiesOp op) const = 0;
  virtual void lower(Emitter &emit, AwaitCopiesOp op) const = 0;
  virtual Value lower(Emitter &emit, DealOp op, Value row) const = 0;
  virtual Values lower(Emitter &emit, MultiplyOp op) const = 0;
  /// It takes the addresses of the two tiles.
  virtual Values lower(Emitter &emit, GroupMultiplyOp op, Value rows,
                       Value columns) const = 0;
  virtual Values lower(Emitter &emit, GroupAwaitOp op) const = 0;
};

} // namespace mlir::offload

#endif // OFFLOAD_TARGET_MATRIXUNITS_H
