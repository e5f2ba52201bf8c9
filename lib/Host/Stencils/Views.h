//===- Views.h - Where a view lies in its array -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_VIEWS_H
#define OFFLOAD_HOST_STENCILS_VIEWS_H

#include "Dialect/Emitter.h"
#include <map>

namespace mlir::offload {

/// A box of elements, with a value for each dimension.
struct Box {
  bool operator==(const Box &other) const {
    return origin == other.origin && sizes == other.sizes;
  }
  SmallVector<Value> origin, sizes;
};

/// A memref as a box in the array that it was cut from.
struct ArrayView : Box {
  /// The planes that have been cut from buffers of a higher rank, by the buffer
  /// and the plane's indices.
  using Planes = std::map<SmallVector<const void *>, Value>;
  /// Looks through casts and subviews, as far as an array of this rank.
  /// Nothing if there is none.
  static std::optional<ArrayView> of(Emitter &emit, Value memref, unsigned rank,
                                     Planes &planes);

  Value array;
  /// The view's dimension for each one of the array, or -1 if it is dropped.
  SmallVector<int> dims;
};

/// Makes views of one array into views of the least part that holds them all.
void trimArray(Emitter &emit, ArrayRef<ArrayView *> views);

/// The least box round all of these, and whether they fill it.
std::pair<Box, Value> emitHull(Emitter &emit, ArrayRef<Box> boxes);

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_VIEWS_H
