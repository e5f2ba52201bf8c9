//===- Divergence.h - Which values differ between threads -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_DIVERGENCE_H
#define OFFLOAD_LIB_ANALYSIS_DIVERGENCE_H

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Follows data and control dependences from the ids of a prepared kernel.
/// What it does not find to vary is the same in all the threads of a group.
class Divergence {
public:
  /// The group is a block.
  static Divergence withinBlock(KernelOp kernel);
  /// The group is a subgroup. `block` numbers the threads, unless it is empty.
  static Divergence withinSubgroup(KernelOp kernel, ArrayRef<int64_t> block);
  /// The group is the whole launch of a kernel that cannot see its block.
  static Divergence withinLaunch(KernelOp kernel);
  /// The group is the threads that differ only in their global id on `axis`.
  static Divergence alongAxis(KernelOp kernel, unsigned axis);

  /// Or only in those along x and y.
  static Divergence withinPlane(KernelOp kernel);

  /// The group is the iterations of one run of the loop.
  static Divergence alongLoop(LoopLikeOpInterface loop);

  bool varies(Value value) const { return varying.contains(value); }

  /// Whether the threads that reach `op` may take different paths through it.
  bool splits(Operation *op) const;

  /// The innermost op around `op` that only some of the threads may enter.
  Operation *findSplitAround(Operation *op) const;

private:
  Divergence(Operation *root, function_ref<bool(Operation *)> isSource,
             function_ref<bool(Operation *)> isUniform = {});
  bool update(Operation *op, function_ref<bool(Operation *)> isSource);

  DenseSet<Value> varying;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_DIVERGENCE_H
