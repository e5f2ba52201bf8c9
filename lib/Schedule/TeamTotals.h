//===- TeamTotals.h - Combining the results of a team's lanes ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_TEAMTOTALS_H
#define OFFLOAD_SCHEDULE_TEAMTOTALS_H

#include "Schedule/TeamLoop.h"

namespace mlir::offload {

/// The lanes of a block that run one thread. They are those whose places differ
/// only in the bits from `low` up to `high`, two powers of two.
struct Team {
  Value lane, lanes, low, high;
  /// It is this one of the block's teams, unless it took over from another.
  Value team = {}, teams = {};
  /// If not null, as many blocks as `parts` run the thread.
  Value part = {}, parts = {};
};

/// What each result of a loop takes in scratch memory, for one team in a block.
int64_t countSplitBytes(const SharedLoop &shared);

/// Passes partial results between lanes, and between blocks. Every thread of a
/// block must take part, unless the team is known to be one subgroup.
class Exchange {
public:
  Exchange(Emitter &emit, KernelOp kernel, TeamAttr step);

  KernelOp getKernel() const { return kernel; }
  Value getPlace() const { return place; }
  /// Gives the total to the first lane, and with `toAll` to the others.
  Values combineLanes(const Team &team, const LoopTotals &totals, Values values,
                      bool toAll);
  /// Then gives the total of all parts to the last block to get here, and
  /// finally whether this is that block.
  Values combineParts(const Team &team, const LoopTotals &totals, Values values,
                      bool toAll);

private:
  Values getBoards(TypeRange types);
  Values combineSubgroups(const Team &team, const LoopTotals &totals,
                          ValueRange values, bool toAll);

  Emitter &emit;
  KernelOp kernel;
  bool byRows;
  int64_t boardSize;
  Value place;
  DenseMap<Type, Values> boards;
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_TEAMTOTALS_H
