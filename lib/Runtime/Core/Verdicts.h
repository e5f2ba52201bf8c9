//===- Verdicts.h - Lists that are known to be valid ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_VERDICTS_H
#define OFFLOAD_LIB_RUNTIME_CORE_VERDICTS_H

#include "Runtime/Core/Footprint.h"
#include "Runtime/Core/ListScan.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace offloadrt {

/// Its owner must tell it of every write to the lists.
class Verdicts {
public:
  /// The list's range, if it has been checked and is below `limit`.
  std::optional<ListRange> find(const Footprint &footprint, const List &list,
                                int64_t limit) const {
    for (const Verdict &each : verdicts)
      if (each.footprint == footprint && each.count == list.count &&
          each.entryBytes == list.entryBytes &&
          each.strideBytes == list.strideBytes && each.range.greatest < limit)
        return each.range;
    return std::nullopt;
  }

  void add(const Footprint &footprint, const List &list, ListRange range) {
    // A loop may take another slice of a list each time.
    if (verdicts.size() == capacity)
      verdicts.erase(verdicts.begin());
    verdicts.push_back(
        {footprint, list.count, list.strideBytes, list.entryBytes, range});
  }

  void forget(const Footprint &changed) {
    verdicts.erase(std::remove_if(verdicts.begin(), verdicts.end(),
                                  [&](const Verdict &each) {
                                    return overlap(each.footprint, changed);
                                  }),
                   verdicts.end());
  }

  bool empty() const { return verdicts.empty(); }
  void clear() { verdicts.clear(); }

private:
  struct Verdict {
    Footprint footprint;
    int64_t count, strideBytes;
    unsigned entryBytes;
    ListRange range;
  };
  static constexpr size_t capacity = 1024;

  std::vector<Verdict> verdicts;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_VERDICTS_H
