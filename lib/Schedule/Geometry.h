//===- Geometry.h - The grid that the host chooses --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_GEOMETRY_H
#define OFFLOAD_LIB_SCHEDULE_GEOMETRY_H

#include "Conversion/Common/DeviceModule.h"

namespace mlir::offload {

/// The threads in a block of a kernel that cannot see its block.
constexpr int64_t blockSize = 256;
/// The block's extent along x if its threads run tiles.
constexpr int64_t tileWidth = 32;

/// Whether the grid may be too small for the launch, so that threads loop.
bool limitsBlocks(KernelOp kernel);
/// Whether a small launch takes blocks of fewer threads.
bool spreads(KernelOp kernel);

/// Emits the words of `abi::Geometry` on the host.
SmallVector<Value> emitGeometry(Emitter &emit, KernelOp kernel,
                                LaunchOp launch);

/// The CPU cuts a launch into at most this many ranges of threads.
constexpr int64_t maxCpuRanges = 256;

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_GEOMETRY_H
