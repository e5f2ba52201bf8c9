//===- Shuffles.h - Shuffles that mean the same on every device -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_CONVERSION_COMMON_SHUFFLES_H
#define OFFLOAD_LIB_CONVERSION_COMMON_SHUFFLES_H

#include "Dialect/Emitter.h"
#include "Dialect/Threads.h"

namespace mlir::offload {

enum class ShuffleStyle : uint8_t {
  /// A shuffle keeps its mode if no lane that it reads can be missing.
  Native,
  /// Each names the lane that it reads.
  ByIndex,
  /// The same, and a read of a lane that the block lacks is an error, unless
  /// the kernel looks at whether the shuffle was valid.
  Checked,
};

/// Leaves shuffles of 32 bits in which all 32 lanes take part, and that read
/// only lanes that exist. `areWhole` says that no subgroup lacks a lane.
void lowerShuffles(Block &body, bool areWhole, ShuffleStyle style);

/// The number in its block of the thread that a shuffle by index reads.
Value emitSourceThread(Emitter &emit, gpu::ShuffleOp op);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_CONVERSION_COMMON_SHUFFLES_H
