//===- Totals.h - Running totals of a kernel's reductions -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_TOTALS_H
#define OFFLOAD_LIB_SCHEDULE_TOTALS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// What the threads that one worker runs have contributed to a `reduce` region.
struct Total {
  BlockArgument region;
  /// How many elements the totals before it have.
  int64_t offset;
  Value sum = {};

  RegionType getType() const { return cast<RegionType>(region.getType()); }
  /// The shape of the region, and then one entry for each worker.
  MemRefType getPartialsType() const;
};

/// These have no `sum` yet.
SmallVector<Total> findTotals(KernelOp kernel);

/// Starts each total at its identity.
SmallVector<Total> startTotals(Emitter &emit, KernelOp kernel);

/// Replaces each `offload.contribute` in `root` with an update of its total.
void addContributions(Operation *root, ArrayRef<Total> totals);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_TOTALS_H
