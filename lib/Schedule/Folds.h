//===- Folds.h - Combining many partial results in order --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_FOLDS_H
#define OFFLOAD_LIB_SCHEDULE_FOLDS_H

#include "Analysis/Combiners.h"

namespace mlir::offload {

/// These take and give the values of several reductions, one after another.
Values combineEach(Emitter &emit, ArrayRef<Reduction> reductions, ValueRange a,
                   ValueRange b);

/// Combines `load(i)` for the `part`th of `parts` equal runs of the numbers
/// below `count`. It starts `batch` loads before it waits for one.
Values emitFold(Emitter &emit, ArrayRef<Reduction> reductions, Value count,
                Value part, Value parts, int64_t batch,
                function_ref<Values(Value)> load);

/// What the lane `own ^ offset` holds, and whether that lane exists.
std::pair<Value, Value> emitSwap(Emitter &emit, Value value, Value offset);

/// Combines what the lanes of a subgroup hold, into the first.
Values foldSubgroup(Emitter &emit, ArrayRef<Reduction> reductions,
                    Values values, bool isWhole);

/// What `yes` gives if the condition holds, and else `otherwise`.
Values emitIf(Emitter &emit, Value condition, function_ref<Values()> yes,
              ValueRange otherwise);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_FOLDS_H
