//===- BlockValues.h - An integer in each thread of a block -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_BLOCKVALUES_H
#define OFFLOAD_LIB_ANALYSIS_BLOCKVALUES_H

#include "mlir/IR/Value.h"

namespace mlir::offload {

/// The result of an op on these integers, in the thread with this number of a
/// block with three extents. Nothing if it is not defined, or needs more.
std::optional<APInt> evaluate(Operation *op, ArrayRef<APInt> operands,
                              ArrayRef<int64_t> block, int64_t thread);

/// Computes the integers that follow from constants and thread ids alone, for
/// every thread of a block of known shape. That is exact, and far quicker than
/// integer programming once there are divisions.
class BlockValues {
public:
  /// `block` has three extents.
  explicit BlockValues(ArrayRef<int64_t> block) : block(block) {}

  /// One for each thread, x fastest; empty if it depends on anything else.
  ArrayRef<APInt> get(Value value, unsigned depth = 0);

private:
  std::vector<APInt> compute(Operation *op, unsigned depth);

  ArrayRef<int64_t> block;
  DenseMap<Value, std::vector<APInt>> known;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_BLOCKVALUES_H
