//===- TeamSize.h - How many lanes a launch gives each thread ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_TEAMSIZE_H
#define OFFLOAD_LIB_SCHEDULE_TEAMSIZE_H

#include "Dialect/Emitter.h"
#include "Dialect/Marks.h"
#include "Schedule/TeamPlan.h"

namespace mlir::offload {

/// What a launch needs to know of a kernel that takes the step.
TeamsAttr describeTeams(KernelOp kernel, const TeamPlan &plan, TeamAttr step);
/// About as many ops as the step makes of the kernel.
int64_t countTeamOps(KernelOp kernel, const TeamPlan &plan, TeamAttr step);

/// On the host, about as many trips as the longest loop of one thread has.
Value emitLength(Emitter &emit, LaunchOp launch, TeamsAttr teams, Value owners);

/// On the host, sets the grid and the block for this many teams. With `rows`,
/// a block has lanes along x and teams along y; with `columns`, the reverse.
/// The grid has groups of teams along x, and the blocks of a team along y.
void sizeTeams(Emitter &emit, LaunchOp launch, const Mapping &mapping,
               Value owners, MutableArrayRef<Value> grid,
               MutableArrayRef<Value> block);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_TEAMSIZE_H
