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

/// On the host: the words of `abi::Geometry` that the mapping calls for. They
/// also serve the mappings in `loops`, which have no blocks.
SmallVector<Value> emitGeometry(Emitter &emit, KernelOp kernel, LaunchOp launch,
                                const Mapping &mapping,
                                ArrayRef<Mapping> loops = {});

/// In the kernel: the block's extent, and its place among those that cover
/// `counts`. That undoes the host's folding of a grid that is too tall or deep.
Value emitBlockExtent(Emitter &emit, DistributeAttr blocks, unsigned axis);
SmallVector<Value> emitBlockIds(Emitter &emit, DistributeAttr blocks,
                                unsigned axes, ValueRange counts);

/// In the kernel: the scratch memory that teams of several blocks take.
Value emitTeamBytes(Emitter &emit, const Mapping &mapping);

/// The least power of two that is at least `count`, within [1, limit].
Value roundUpToPowerOfTwo(Emitter &emit, Value count, Value limit);

/// Fewer threads than this, if they have no loop, are not worth sharing out.
constexpr int64_t minSimpleThreads = 4096;

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_GEOMETRY_H
