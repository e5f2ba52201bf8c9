//===- TileBody.h - A block of threads that run tiles -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SCHEDULE_TILEBODY_H
#define OFFLOAD_LIB_SCHEDULE_TILEBODY_H

#include "Conversion/Common/ThreadBody.h"

namespace mlir::offload {

/// Emits a block's tiles of a kernel with a `TiledLoop`. `size` is the launch's
/// threads. `place` is the block's id along x and y, and its global id along z.
void emitTiles(Emitter &emit, ThreadBody &body, ValueRange size,
               ArrayRef<Value> place);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SCHEDULE_TILEBODY_H
