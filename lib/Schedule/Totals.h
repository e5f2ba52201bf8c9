//===- Totals.h - What a worker's threads have contributed ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_TOTALS_H
#define OFFLOAD_LIB_SCHEDULE_TOTALS_H

#include "Analysis/Combiners.h"

namespace mlir::offload {

/// What the threads that one worker runs have contributed to a reduction.
struct Total {
  Reduction reduction;
  /// A buffer for each region.
  Values sums = {};
};

/// These have no `sums` yet.
std::vector<Total> findTotals(KernelOp kernel);

/// Starts each total at its identity.
std::vector<Total> startTotals(Emitter &emit, KernelOp kernel);

/// Replaces each `offload.contribute` in `root` with an update of its total.
void addContributions(Operation *root, ArrayRef<Total> totals);

/// The reductions that `offload.accumulate` updates.
std::vector<Reduction> findKeyed(KernelOp kernel);

/// Visits each `offload.accumulate` of the reduction in `root`, and erases it.
void replaceUpdates(Operation *root, const Reduction &reduction,
                    function_ref<void(Emitter &, AccumulateOp)> emitUpdate);

/// One element of each buffer.
Values loadAll(Emitter &emit, ValueRange buffers, ValueRange indices);
void storeAll(Emitter &emit, ValueRange values, ValueRange buffers,
              ValueRange indices);
void combineInto(Emitter &emit, const Reduction &reduction, ValueRange values,
                 ValueRange buffers, ValueRange indices);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_TOTALS_H
