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

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_DISTRIBUTE_H
