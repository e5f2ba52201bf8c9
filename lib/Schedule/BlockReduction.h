//===- BlockReduction.h - Combining the totals of a grid's threads -*- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_BLOCKREDUCTION_H
#define OFFLOAD_LIB_SCHEDULE_BLOCKREDUCTION_H

#include "Conversion/Common/ThreadBody.h"

namespace mlir::offload {

/// Combines within each warp by shuffles, then within each block. The block
/// that finishes last combines the blocks' results in a fixed order, so the
/// bits do not depend on timing. `blockSize` is 0 if it is not known.
void emitGridReduction(Emitter &emit, const DeviceArguments &arguments,
                       const ThreadBody &body, int64_t blockSize);

/// The thread's number within its block.
Value emitThreadNumber(Emitter &emit);
/// How many threads the block has.
Value emitBlockSize(Emitter &emit);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_BLOCKREDUCTION_H
