//===- Mappings.h - Device memory for spans of the host's -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_MAPPINGS_H
#define OFFLOAD_LIB_RUNTIME_CORE_MAPPINGS_H

#include "Runtime/Core/Device.h"
#include "Runtime/Core/Verdicts.h"

#include <map>
#include <thread>

namespace offloadrt {

/// A span of host memory, and its mirror on the device.
struct Mapping {
  struct Hold {
    Footprint footprint;
    bool implicit;
    std::thread::id owner = std::this_thread::get_id();
  };

  int64_t begin, end;
  MemoryPool::Block block;
  /// A byte's device address less its host address.
  int64_t shift = 0;
  std::vector<Hold> holds;
  /// What the device has, and the part of it that is newer than the host's.
  ByteSet valid, dirty;
  /// The threads whose launches left something cached.
  std::vector<std::thread::id> cachers;
  Verdicts verdicts;
  /// The location and the number of the last launch that wrote it.
  const char *lastWriter = "";
  uint64_t lastWrite = 0;
  std::thread::id writingThread;
  /// How many parts of it the host has taken back since the last launch.
  int64_t numNibbles = 0;
  /// Whether it has had one use so far.
  bool isNew = false;
  /// Whether the host has touched none of it since it was allocated.
  bool isUntouched = false;

  ByteSet withoutHeld(ByteSet bytes) const;
  bool hasRoomFor(int64_t from, int64_t to) const;
  bool isCachedBy(std::thread::id thread) const;
  void removeCacher(std::thread::id thread);
};

/// Gives disjoint spans of host memory room on one device. It copies nothing to
/// or from the host.
class Mappings {
public:
  /// Its key is the end of the span.
  using Iterator = std::map<int64_t, Mapping>::iterator;

  explicit Mappings(Device &device) : device(device) {}

  Iterator begin() { return byEnd.begin(); }
  Iterator end() { return byEnd.end(); }
  Iterator firstEndingAfter(int64_t address) {
    return byEnd.upper_bound(address);
  }

  /// The mapping whose span contains the footprint's, or null.
  Mapping *find(const Footprint &footprint);
  Mapping *find(int64_t address);
  /// Returns a mapping that spans the footprint, joining any that it overlaps.
  Mapping &cover(const Footprint &footprint);
  void erase(Mapping &mapping);

private:
  Device &device;
  std::map<int64_t, Mapping> byEnd;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_MAPPINGS_H
