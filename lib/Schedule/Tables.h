//===- Tables.h - Keyed reductions whose order must not vary ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_TABLES_H
#define OFFLOAD_LIB_SCHEDULE_TABLES_H

#include "Schedule/Scratch.h"

namespace mlir::offload {

/// Gives each thread of a kernel with blocks a table of one reduction's keys.
class Tables {
public:
  /// Fills the tables with the identity, and sends the updates to them.
  Tables(Emitter &emit, KernelOp kernel, const Reduction &reduction,
         const Scratch &scratch);

  /// After a barrier, merges a block's tables into its partial results.
  void handIn(Emitter &emit);
  /// In the last block, merges all the partial results into the regions.
  void finish(Emitter &emit);

private:
  /// The last block merges into the regions, and the others hand in.
  void merge(Emitter &emit, Value rows, bool isLast,
             function_ref<Values(Value, Value)> load);
  /// Runs one of these, given where the tables are.
  void choose(Emitter &emit, function_ref<void()> ifNear,
              function_ref<void()> ifFar);
  Value clampKey(Emitter &emit, Value key) const;

  Reduction reduction;
  Value thread, block, keys, threads, firstRow, isNear;
  /// `near` is by key and thread, so that each thread has its own bank.
  Values targets, partials, near, far;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_TABLES_H
