//===- Newcomers.h - Small buffers that may not be used again ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_NEWCOMERS_H
#define OFFLOAD_LIB_RUNTIME_CORE_NEWCOMERS_H

#include <cstdint>
#include <optional>
#include <vector>

namespace offloadrt {

/// Keeping thousands of small buffers that are each used once costs more than
/// copying them. So only the latest few stay on trust, and those that return.
class Newcomers {
public:
  static constexpr int64_t maxBytes = 4 << 10;

  /// Notes a small buffer that has just reached the device.
  void add(int64_t address) {
    if (dropped.empty() || !dropped[hash(address)])
      waiting.push_back(address);
  }

  /// The buffer that has waited longest, if too many are waiting.
  std::optional<int64_t> takeOldest() {
    if (waiting.size() - first <= maxWaiting)
      return std::nullopt;
    int64_t oldest = waiting[first++];
    if (2 * first > waiting.size()) {
      waiting.erase(waiting.begin(), waiting.begin() + int64_t(first));
      first = 0;
    }
    // A collision only keeps one more buffer.
    dropped.resize(size_t(1) << hashBits);
    dropped[hash(oldest)] = true;
    return oldest;
  }

private:
  static constexpr size_t maxWaiting = 32;
  static constexpr int hashBits = 18;

  static size_t hash(int64_t address) {
    return uint64_t(address) * 0x9E3779B97F4A7C15 >> (64 - hashBits);
  }

  std::vector<int64_t> waiting;
  size_t first = 0;
  std::vector<bool> dropped;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_NEWCOMERS_H
