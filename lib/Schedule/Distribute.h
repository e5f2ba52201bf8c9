//===- Distribute.h - Threads in blocks -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_DISTRIBUTE_H
#define OFFLOAD_LIB_SCHEDULE_DISTRIBUTE_H

#include "Schedule/Step.h"

namespace mlir::offload {

/// Gives a kernel that has no blocks these, which must fit it.
void distribute(KernelOp kernel, DistributeAttr blocks);

/// Gives the kernel its target's default blocks, unless it has blocks.
void distributeByDefault(KernelOp kernel);

/// Sets the `tables` of the kernel's `Mapping`.
void recordTables(KernelOp kernel);

/// The global ids of the thread with this number, x fastest.
SmallVector<Value> emitIdsOf(Emitter &emit, KernelOp kernel, Value number);
void bindGlobalIds(KernelOp kernel, ValueRange ids);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_DISTRIBUTE_H
