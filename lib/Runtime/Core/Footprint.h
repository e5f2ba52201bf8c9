//===- Footprint.h - The bytes that a strided buffer occupies ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Both runtimes use this, so it allocates nothing and calls no library.

#ifndef OFFLOAD_LIB_RUNTIME_CORE_FOOTPRINT_H
#define OFFLOAD_LIB_RUNTIME_CORE_FOOTPRINT_H

#include "ABI/ABI.h"

namespace offloadrt {

/// Runs of `width` bytes, repeated along each of `rank` dimensions.
struct Footprint {
  static constexpr unsigned maxRank = 12;
  struct Dim {
    int64_t count, stride;
  };

  int64_t begin = 0;
  int64_t width = 0;
  unsigned rank = 0;
  /// By rising stride.
  Dim dims[maxRank];

  static Footprint contiguous(int64_t begin, int64_t end) {
    Footprint footprint;
    footprint.begin = begin;
    footprint.width = end - begin;
    return footprint;
  }

  bool empty() const { return width == 0; }
  int64_t end() const { return begin + extent(rank); }

  /// The span of the runs along the first `n` dimensions.
  int64_t extent(unsigned n) const {
    int64_t span = width;
    for (unsigned i = 0; i < n; ++i)
      span += (dims[i].count - 1) * dims[i].stride;
    return span;
  }

  int64_t bytes() const {
    int64_t total = width;
    for (unsigned i = 0; i < rank; ++i)
      total *= dims[i].count;
    return total;
  }

  bool operator==(const Footprint &other) const {
    if (begin != other.begin || width != other.width || rank != other.rank)
      return false;
    for (unsigned i = 0; i < rank; ++i)
      if (dims[i].count != other.dims[i].count ||
          dims[i].stride != other.dims[i].stride)
        return false;
    return true;
  }

  /// Calls `visit(address, width, rows, pitch)` for each plane of runs.
  template <typename Visit>
  void forEachPlane(Visit &&visit) const {
    if (!empty())
      visitPlanes(visit, begin, rank);
  }

  /// Calls `visit(address, width)` for what each run has from `low` to `high`.
  template <typename Visit>
  void forEachRunBetween(int64_t low, int64_t high, Visit &&visit) const {
    visitRuns(visit, low, high, begin, rank);
  }

private:
  template <typename Visit>
  void visitRuns(Visit &visit, int64_t low, int64_t high, int64_t at,
                 unsigned n) const {
    if (n == 0) {
      int64_t first = at > low ? at : low,
              last = at + width < high ? at + width : high;
      if (first < last)
        visit(first, last - first);
      return;
    }
    auto [count, stride] = dims[n - 1];
    int64_t before = low - at - extent(n - 1);
    for (int64_t i = before > 0 ? before / stride : 0;
         i < count && at + i * stride < high; ++i)
      visitRuns(visit, low, high, at + i * stride, n - 1);
  }

  template <typename Visit>
  void visitPlanes(Visit &visit, int64_t at, unsigned n) const {
    if (n == 0)
      return visit(at, width, int64_t(1), width);
    if (n == 1)
      return visit(at, width, dims[0].count, dims[0].stride);
    for (int64_t i = 0; i < dims[n - 1].count; ++i)
      visitPlanes(visit, at + i * dims[n - 1].stride, n - 1);
  }
};

namespace detail {

inline int64_t floorDiv(int64_t a, int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

/// Whether the first `n` dimensions of `a`, placed at `atA`, meet the first `m`
/// of `b` at `atB`.
inline bool meet(const Footprint &a, unsigned n, int64_t atA,
                 const Footprint &b, unsigned m, int64_t atB) {
  if (atA + a.extent(n) <= atB || atB + b.extent(m) <= atA)
    return false;
  if (n == 0 && m == 0)
    return true;
  if (n == 0 || (m != 0 && b.dims[m - 1].stride > a.dims[n - 1].stride))
    return meet(b, m, atB, a, n, atA);
  auto [count, stride] = a.dims[n - 1];
  int64_t first = 0;
  // With equal strides only the difference of the two indices matters.
  if (m != 0 && b.dims[m - 1].stride == stride)
    first = 1 - b.dims[--m].count;
  int64_t low = floorDiv(atB - atA - a.extent(n - 1), stride) + 1;
  int64_t high = floorDiv(atB + b.extent(m) - 1 - atA, stride);
  for (int64_t i = low > first ? low : first; i <= high && i < count; ++i)
    if (meet(a, n - 1, atA + i * stride, b, m, atB))
      return true;
  return false;
}

} // namespace detail

inline bool overlap(const Footprint &a, const Footprint &b) {
  return !a.empty() && !b.empty() &&
         detail::meet(a, a.rank, a.begin, b, b.rank, b.begin);
}

/// Computes the footprint of a call's buffer. Returns null, or why the buffer
/// is invalid.
inline const char *measure(const abi::Buffer &buffer, const uint64_t *words,
                           Footprint &out) {
  const auto *sizes =
      reinterpret_cast<const int64_t *>(words + buffer.word + 1);
  const int64_t *strides = sizes + buffer.rank;
  out.begin = int64_t(words[buffer.word]);
  out.width = buffer.elementBytes;
  out.rank = 0;
  for (unsigned i = 0; i < buffer.rank; ++i) {
    if (sizes[i] < 0)
      return "has a negative size";
    // Proofs rely on this, also where the strides are 0.
    if (sizes[i] >> 56)
      return "is larger than the address space";
    if (sizes[i] == 0)
      out.width = 0;
  }
  if (out.empty())
    return nullptr;

  bool repeats = false;
  unsigned used = 0;
  Footprint::Dim sorted[64];
  int64_t span = out.width;
  for (unsigned i = 0; i < buffer.rank; ++i) {
    if (sizes[i] == 1)
      continue;
    repeats |= strides[i] == 0;
    if (strides[i] == 0)
      continue;
    int64_t stride = 0, reach = 0;
    if (used == 64 || strides[i] == INT64_MIN ||
        __builtin_mul_overflow(strides[i] < 0 ? -strides[i] : strides[i],
                               out.width, &stride) ||
        __builtin_mul_overflow(sizes[i] - 1, stride, &reach) ||
        __builtin_add_overflow(span, reach, &span) || span >> 56)
      return "is larger than the address space";
    if (strides[i] < 0)
      out.begin -= reach;
    unsigned at = used++;
    for (; at > 0 && sorted[at - 1].stride > stride; --at)
      sorted[at] = sorted[at - 1];
    sorted[at] = {sizes[i], stride};
  }

  bool written = buffer.flags & abi::Buffer::Written;
  for (unsigned i = 0; i < used; ++i) {
    auto [count, stride] = sorted[i];
    int64_t extent = out.extent(out.rank);
    for (int64_t k = 1; written && !repeats && k < count && k * stride < extent;
         ++k)
      repeats = detail::meet(out, out.rank, 0, out, out.rank, k * stride);
    Footprint::Dim *last = out.rank ? &out.dims[out.rank - 1] : nullptr;
    if (!last && stride <= out.width)
      out.width += (count - 1) * stride;
    else if (last && stride == last->count * last->stride)
      last->count *= count;
    else if (out.rank < Footprint::maxRank)
      out.dims[out.rank++] = {count, stride};
    else
      return "has gaps along more than 12 dimensions";
  }
  if (written && repeats)
    return "has strides that give two indices the same element [one-owner]";
  return nullptr;
}

/// Finds a written buffer `first` that shares an element with `second`.
inline bool findAlias(const abi::Call &call, const Footprint *footprints,
                      unsigned &first, unsigned &second) {
  if (call.flags & abi::Call::MayAlias)
    return false;
  for (first = 0; first < call.numBuffers; ++first) {
    if (!(call.buffers[first].flags & abi::Buffer::Written))
      continue;
    for (second = 0; second < call.numBuffers; ++second)
      if (first != second && overlap(footprints[first], footprints[second]))
        return true;
  }
  return false;
}

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_FOOTPRINT_H
