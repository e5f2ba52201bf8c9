//===- BlockLoops.h - A block's threads as loops between its barriers -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CONVERSION_TOCPU_BLOCKLOOPS_H
#define OFFLOAD_CONVERSION_TOCPU_BLOCKLOOPS_H

#include "Dialect/Emitter.h"

namespace mlir::offload {

/// Whether the kernel has barriers that all threads reach alike, and no other
/// way for them to wait for each other.
bool canLoopBetweenBarriers(KernelOp kernel);

/// `body` holds what one thread of such a kernel runs. This has it run all the
/// threads of a block of these extents, with their memory allocated before
/// `outer`.
void loopBetweenBarriers(Block &body, ValueRange extents, int64_t maxThreads,
                         Operation *outer);

} // namespace mlir::offload

#endif // OFFLOAD_CONVERSION_TOCPU_BLOCKLOOPS_H
