//===- Geometry.h - A launch's grid, on both sides --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_GEOMETRY_H
#define OFFLOAD_LIB_SCHEDULE_GEOMETRY_H

#include "Dialect/Emitter.h"
#include "Dialect/Marks.h"

namespace mlir::offload {

/// The extents of a kernel's global ids, in a launch of `threads`.
SmallVector<Value> emitThreadCounts(Emitter &emit, const Mapping &mapping,
                                    ValueRange threads);

/// On the host: the words of `abi::Geometry` that the mapping calls for.
SmallVector<Value> emitGeometry(Emitter &emit, KernelOp kernel, LaunchOp launch,
                                const Mapping &mapping);

/// In the kernel: the block's extent, and its place among those that cover
/// `counts`. That undoes the host's folding of a grid that is too tall or deep.
Value emitBlockExtent(Emitter &emit, DistributeAttr blocks, unsigned axis);
SmallVector<Value> emitBlockIds(Emitter &emit, DistributeAttr blocks,
                                unsigned axes, ValueRange counts);

/// The CPU cuts a launch into at most this many ranges of threads.
constexpr int64_t maxCpuRanges = 256;

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_GEOMETRY_H
