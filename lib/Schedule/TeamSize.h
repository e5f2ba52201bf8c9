//===- TeamSize.h - How many lanes a launch gives each thread ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_TEAMSIZE_H
#define OFFLOAD_LIB_SCHEDULE_TEAMSIZE_H

#include "Dialect/Emitter.h"
#include "Dialect/Marks.h"

namespace mlir::offload {

/// Estimates a value of the kernel from what the host knows, in the terms of
/// `TeamsAttr`. Null if it depends on a thread or on memory.
AffineExpr estimate(KernelOp kernel, Value value);
AffineExpr estimateSize(KernelOp kernel, Value buffer, unsigned dimension);
unsigned countSymbols(KernelOp kernel);

/// On the host, sets the grid and the block for this many teams. With `rows`,
/// a block has lanes along x and teams along y; with `columns`, the reverse.
/// The grid has groups of teams along x, and the blocks of a team along y.
void sizeTeams(Emitter &emit, LaunchOp launch, const Mapping &mapping,
               Value owners, MutableArrayRef<Value> grid,
               MutableArrayRef<Value> block);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_TEAMSIZE_H
