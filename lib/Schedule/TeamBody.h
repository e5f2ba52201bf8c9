//===- TeamBody.h - One thread, run by a team -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_TEAMBODY_H
#define OFFLOAD_SCHEDULE_TEAMBODY_H

#include "Schedule/TeamPlan.h"
#include "Schedule/TeamTotals.h"

namespace mlir::offload {

/// Emits a thread's work for one lane. A branch round a shared loop becomes a
/// mask, so that every lane of the block reaches each shuffle and barrier.
class TeamBody {
public:
  /// If `limit` is not null, the team leaves alone a thread whose loop has more
  /// trips than that.
  TeamBody(Emitter &emit, const TeamPlan &plan, TeamAttr step,
           Exchange &exchange, const Team &team, IRMapping mapping,
           Value limit);

  /// Gives the trips of a loop that was left alone, and else 0.
  Value run(Block &body, Value exists);

private:
  void emitBlock(Block &block, Value mask);
  void emitUnit(Operation *op, Value mask);
  Value emitMayBe(Value condition, bool wanted);
  void emitBranch(scf::IfOp branch, Value mask);
  void emitLoop(scf::ForOp loop, Value mask);
  void emitShared(const SharedLoop &shared, Value mask);
  void flush(Value mask);
  Values lookup(ValueRange values) const;

  Emitter &emit;
  const TeamPlan &plan;
  TeamAttr step;
  Exchange &exchange;
  const Team &team;
  IRMapping mapping;
  /// `goesOn` turns false once another team or block is to finish the thread.
  Value limit, leftAlone, goesOn;
  /// The part of the mask that the whole block agrees on. Loops with barriers
  /// follow it.
  Value isReached;
  /// Units that wait to go under one condition.
  SetVector<Operation *> group;
};

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_TEAMBODY_H
