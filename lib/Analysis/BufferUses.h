//===- BufferUses.h - How accesses move from thread to thread ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_BUFFERUSES_H
#define OFFLOAD_LIB_ANALYSIS_BUFFERUSES_H

#include "Analysis/Divergence.h"

namespace mlir::offload {

/// How an access moves from one thread to the next along an axis.
enum class Step : uint8_t { None, Next, Far };

/// An access to a parameter, in terms of the whole buffer.
struct BufferUse {
  Operation *op;
  unsigned parameter;
  int64_t elementBytes;
  bool inLoop;
  /// Whether the last index is a loop's variable, or that plus an id.
  bool sweeps;
  /// Whether the last index has a term that is only known at the launch.
  bool shifted;
  SmallVector<Step, 3> steps;
  /// The bytes of a row, if the last index is a constant and so is its size.
  int64_t rowBytes = 0;
};

/// `divergences` has one for each axis of the lowered kernel.
SmallVector<BufferUse> findBufferUses(KernelOp kernel,
                                      ArrayRef<Divergence> divergences);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_BUFFERUSES_H
