//===- ListScan.h - The check of an indexed region's list -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Both runtimes use this, so it calls no library but the C one.

#ifndef OFFLOAD_LIB_RUNTIME_CORE_LISTSCAN_H
#define OFFLOAD_LIB_RUNTIME_CORE_LISTSCAN_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace offloadrt {

/// A list of signed entries in host memory.
struct List {
  const char *first;
  int64_t count, strideBytes;
  unsigned entryBytes;

  /// From the words of a call: a buffer of rank 1, and then the count.
  static List of(const uint64_t *words, unsigned entryBytes) {
    return {reinterpret_cast<const char *>(words[0]), int64_t(words[3]),
            int64_t(words[2] * entryBytes), entryBytes};
  }

  /// Whether a launch and a wait cost less than to fetch it and check it here.
  bool isLong() const { return count >= 4096; }

  int64_t operator[](int64_t i) const {
    const void *entry = first + i * strideBytes;
    return entryBytes == 4 ? *static_cast<const int32_t *>(entry)
                           : *static_cast<const int64_t *>(entry);
  }
};

struct ListRange {
  int64_t least = 0, greatest = -1;
};

using ListProblem = char[160];

/// Checks that the entries are distinct and in [0, limit).
inline bool scanList(const List &list, int64_t limit, ListRange &range,
                     ListProblem &problem) {
  range = {list.count ? list[0] : 0, -1};
  bool rising = true;
  for (int64_t i = 0; i < list.count; ++i) {
    int64_t entry = list[i];
    if (entry < 0 || entry >= limit) {
      std::snprintf(problem, sizeof problem,
                    "has entry %lld at position %lld, but the region has %lld "
                    "elements [in-bounds]",
                    (long long)entry, (long long)i, (long long)limit);
      return false;
    }
    rising &= entry > range.greatest;
    range.least = entry < range.least ? entry : range.least;
    range.greatest = entry > range.greatest ? entry : range.greatest;
  }
  if (rising)
    return true;

  auto *seen = static_cast<uint8_t *>(
      std::calloc((range.greatest - range.least) / 8 + 1, 1));
  if (!seen) {
    std::snprintf(problem, sizeof problem, "cannot be checked: out of memory");
    return false;
  }
  int64_t second = 0;
  for (; second < list.count; ++second) {
    int64_t bit = list[second] - range.least;
    if (seen[bit / 8] >> bit % 8 & 1)
      break;
    seen[bit / 8] |= 1 << bit % 8;
  }
  std::free(seen);
  if (second == list.count)
    return true;
  int64_t first = 0;
  while (list[first] != list[second])
    ++first;
  std::snprintf(problem, sizeof problem,
                "gives element %lld to both thread %lld and thread %lld "
                "[one-owner]",
                (long long)list[first], (long long)first, (long long)second);
  return false;
}

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_LISTSCAN_H
