//===- Multiplier.h - Adding a stage's terms to a thread's sums -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_PRODUCTS_MULTIPLIER_H
#define OFFLOAD_SCHEDULE_PRODUCTS_MULTIPLIER_H

#include "Schedule/Products/Plan.h"

namespace mlir::offload {

class Multiplier {
public:
  Multiplier(Emitter &emit, const ProductPlan &plan, Value buffer,
             Value thread);

  int64_t countSums() const {
    return plan.spans[0] * plan.spans[1] / plan.threads;
  }
  Values multiply(Value stage, ValueRange sums);
  /// Stores them in a matrix with the tile's rows and columns.
  void store(ValueRange sums, Value tile);

private:
  Values onLanes(Value stage, ValueRange sums);
  Values onSubgroups(Value stage, ValueRange sums);
  Values onGroups(Value stage, ValueRange sums);
  Value loadFragment(unsigned axis, Value stage, Value offset, int64_t term);
  Values load(ValueRange indices, int64_t count);

  /// On lanes, a thread has runs of neighbouring rows and columns. These give
  /// the length of one, and where the run with its `item` starts.
  int64_t getRun(unsigned axis) const;
  Value locateRun(unsigned axis, int64_t item);

  Emitter &emit;
  const ProductPlan &plan;
  Value buffer, lane;
  /// The subgroup's first column and row.
  Value corner[2];
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_PRODUCTS_MULTIPLIER_H
