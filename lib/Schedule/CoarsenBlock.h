//===- CoarsenBlock.h - Fewer threads in a stated block ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SCHEDULE_COARSENBLOCK_H
#define OFFLOAD_SCHEDULE_COARSENBLOCK_H

#include "Analysis/Divergence.h"

namespace mlir::offload {

/// The step for a kernel that sees its block. Its blocks get fewer threads, and
/// the source's ids and sizes keep their values.
LogicalResult coarsenBlock(KernelOp kernel, CoarsenAttr step);

/// Why the threads that `divergence` compares must stay apart, if they must.
StringRef findBlockObstacle(KernelOp kernel, const Divergence &divergence);

} // namespace mlir::offload

#endif // OFFLOAD_SCHEDULE_COARSENBLOCK_H
