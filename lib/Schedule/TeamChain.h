//===- TeamChain.h - A shared loop that keeps its order ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_TEAMCHAIN_H
#define OFFLOAD_SCHEDULE_TEAMCHAIN_H

#include "Schedule/TeamTotals.h"

namespace mlir::offload {

/// The lanes of each team, if a kernel has such a loop.
inline int64_t countChainLanes(TeamAttr step) {
  return step.getLanes() ? step.getLanes() : 32;
}

/// Makes one loop of such loops that run alike and do not depend on each other,
/// so that they share their loads and their waits.
void mergeChains(KernelOp kernel);

/// The workgroup memory that the loop takes.
int64_t countChainBytes(const SharedLoop &shared, TeamAttr step);

/// Runs a loop whose bounds are the same in the whole block, and gives its
/// results to each lane. The lanes leave the terms of some iterations in
/// workgroup memory. The block's first threads, one for each team, then take
/// them through the chain, so that only one subgroup waits for it. A lane
/// that is alone keeps the terms in registers, and its bounds may be its own.
Values emitChain(Emitter &emit, KernelOp kernel, const SharedLoop &shared,
                 const IRMapping &mapping, TeamAttr step, const Team &team,
                 Value trips, Value mask);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_TEAMCHAIN_H
