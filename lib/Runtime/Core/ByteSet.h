//===- ByteSet.h - A set of host bytes --------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_BYTESET_H
#define OFFLOAD_LIB_RUNTIME_CORE_BYTESET_H

#include "Runtime/Core/Footprint.h"

#include <cstddef>
#include <vector>

namespace offloadrt {

/// An exact set of addresses. It keeps footprints whole where it can, so that
/// asking again about the same buffer is a comparison.
class ByteSet {
public:
  ByteSet() = default;
  explicit ByteSet(const Footprint &footprint) { add(footprint); }

  void add(const Footprint &footprint);
  void add(const ByteSet &other);
  void remove(const Footprint &footprint);
  void remove(const ByteSet &other);
  ByteSet intersect(const ByteSet &other) const;

  bool contains(const Footprint &footprint) const;
  bool overlaps(const Footprint &footprint) const;
  bool empty() const { return parts.empty(); }
  size_t countParts() const { return parts.size(); }

  /// The parts are disjoint.
  auto begin() const { return parts.begin(); }
  auto end() const { return parts.end(); }

private:
  bool hasInOnePart(const Footprint &footprint) const;

  std::vector<Footprint> parts;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_BYTESET_H
