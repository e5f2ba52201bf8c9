//===- Ownership.h - Which launches give an element two owners --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_OWNERSHIP_H
#define OFFLOAD_LIB_ANALYSIS_OWNERSHIP_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// The extents of a launch are numbered like the ids that they bound: those of
/// the block, of the grid, and of all threads. A region's sizes follow them.
/// An entry is `ShapedType::kDynamic` if it is not known.
using LaunchShape = SmallVector<int64_t, 12>;

/// A smallest launch in which two threads own one element. So does any launch
/// that is no smaller in every entry.
struct Conflict {
  LaunchShape shape;
  /// The ids of the two threads, numbered as in `Partition::Id`.
  SmallVector<int64_t, 9> first, second;
  SmallVector<int64_t> element;
};

/// Finds all the smallest conflicts of an affine partition among launches of
/// this shape. Fails if there are too many to list.
FailureOr<std::vector<Conflict>> findConflicts(const Partition &partition,
                                               ArrayRef<int64_t> shape);

/// A quotient or a remainder.
bool isDivision(AffineExpr expr);
unsigned countDivisions(AffineMap map);
/// Whether integer programming would take too long over its divisions.
bool isTooTangled(AffineMap map);

/// If each index of the origin is a multiple of its own global id, returns the
/// dimension and the multiple for each of the first axes.
struct AxisPitch {
  unsigned dim;
  int64_t pitch;
};
std::optional<SmallVector<AxisPitch, 3>>
matchLattice(const Partition &partition);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_OWNERSHIP_H
