//===- Tiles.h - How a view's type relates to its tile ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_TILES_H
#define OFFLOAD_LIB_DIALECT_TILES_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Finds the dimension of the region behind each dimension of a view of one of
/// its tiles. Fails if such a view cannot have the type `view`.
FailureOr<SmallVector<unsigned>> matchTile(RegionType region, MemRefType view);

/// The most precise type that any view of the region can have.
MemRefType getViewType(RegionType region);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DIALECT_TILES_H
