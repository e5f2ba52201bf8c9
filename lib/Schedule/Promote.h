//===- Promote.h - Owned elements in registers ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_PROMOTE_H
#define OFFLOAD_LIB_SCHEDULE_PROMOTE_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Whether a loop updates an owned element that nothing else can see.
bool hasAccumulators(KernelOp kernel);

/// Keeps each in a variable. LLVM cannot do that once several threads' elements
/// are in one loop.
void promoteAccumulators(KernelOp kernel);

/// Has a loop carry an element that it only updates, if the thread has it to
/// itself. The loop may then be one that lanes can share.
void carryUpdates(KernelOp kernel);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_PROMOTE_H
