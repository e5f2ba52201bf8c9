//===- ThreadPlaces.h - The elements that each thread of a block may touch -*-
// C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SAFETY_THREADPLACES_H
#define OFFLOAD_SAFETY_THREADPLACES_H

#include "Analysis/Accesses.h"

namespace mlir::offload {

/// Tries every thread of a block of known shape, in every iteration of the
/// loops with constant bounds. That is far quicker than integer programming
/// once there are divisions, and it sees through bitwise ops.
class ThreadPlaces {
public:
  /// `block` has three extents.
  explicit ThreadPlaces(ArrayRef<int64_t> block) : block(block) {}

  /// The access's indices from this one on can be tried. It is the rank if none
  /// can.
  size_t findFirstKnown(const Access &access) { return get(access).first; }
  /// Whether those indices are in bounds.
  bool staysInside(const Access &access) { return get(access).staysInside; }
  /// Whether they show that no two threads meet, whatever paths they take.
  bool areApart(const Access &a, const Access &b);

private:
  struct Places {
    size_t first;
    bool staysInside = true;
    /// For each element of the known dimensions, its thread, or -1 for several.
    DenseMap<int64_t, int64_t> threads = DenseMap<int64_t, int64_t>();
  };
  const Places &get(const Access &access);
  Places enumerate(const Access &access) const;

  ArrayRef<int64_t> block;
  DenseMap<Operation *, std::unique_ptr<Places>> known;
};

} // namespace mlir::offload

#endif // OFFLOAD_SAFETY_THREADPLACES_H
