//===- TeamLoop.h - A lane's share of a loop --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_TEAMLOOP_H
#define OFFLOAD_SCHEDULE_TEAMLOOP_H

#include "Analysis/Combiners.h"
#include "Analysis/SharedLoops.h"

namespace mlir::offload {

/// Combines the partial results of a shared loop. If a combiner has no
/// identity, a last value says whether the others hold anything yet.
class LoopTotals {
public:
  /// `mapping` has what the loop takes from outside.
  LoopTotals(const SharedLoop &shared, const IRMapping &mapping);

  bool isFlagged() const { return flagged; }
  Values emitEmpty(Emitter &emit) const;
  /// One value for each result of the loop, as partial results.
  Values wrap(Emitter &emit, ValueRange values) const;
  Values emitCombine(Emitter &emit, ValueRange a, ValueRange b) const;

private:
  const SharedLoop &shared;
  const IRMapping &mapping;
  bool flagged;
};

/// A value for where none is needed.
Value emitFiller(Emitter &emit, Type type);

/// Runs the iterations below `trips` that fall to one of `lanes`, and gives its
/// partial results. With `keepsPlaces`, equal loops give a lane the same
/// iterations.
Values emitShare(Emitter &emit, const SharedLoop &shared,
                 const IRMapping &mapping, TeamAttr step, Value trips,
                 Value lane, Value lanes, bool keepsPlaces);

/// For a loop with a chain, runs the rest of some iterations, of which the
/// first is below `trips`. Gives the terms of each in turn.
Values emitTerms(Emitter &emit, const SharedLoop &shared,
                 const IRMapping &mapping, Value trips, Value first,
                 int64_t apart, int64_t items);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_TEAMLOOP_H
