//===- Residency.h - Which host bytes a device holds ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_RESIDENCY_H
#define OFFLOAD_LIB_RUNTIME_CORE_RESIDENCY_H

#include "Runtime/Core/Mappings.h"
#include "Runtime/Core/Newcomers.h"

#include <set>
#include <thread>

namespace offloadrt {

/// Mirrors spans of host memory on one device. An element stays resident while
/// a `to` holds it, or while a launch has left it cached. Caching.cpp decides
/// how long that is.
///
/// Methods that take `footprints` have one for each of the call's buffers.
class Residency {
public:
  explicit Residency(Device &device) : device(device), mappings(device) {}

  void to(const abi::Call &call, const Footprint *footprints);
  void from(const abi::Call &call, const Footprint *footprints);
  void update(const abi::Call &call, const Footprint *footprints);

  /// Fetches what a launch lacks, and leaves it cached.
  void cache(const abi::Call &call, const Footprint *footprints);
  /// Makes room for what a launch will fetch, and says whether it could.
  bool tryReserve(const abi::Call &call, const Footprint *footprints);
  /// Takes back the call's cached buffers, or with none all of this thread's.
  void reclaim(const abi::Call &call, const Footprint *footprints);

  /// Gives up the memory that mirrors a cached footprint, with all that is
  /// in it, and copies nothing back.
  Mapping surrender(const Footprint &footprint);

  /// Forgets what this thread has cached, when the device cannot be reached.
  void abandon();

  /// Replaces each buffer's address with its address on the device, and notes
  /// the written ones as newer than the host's. Returns the launch's number.
  uint64_t bind(const abi::Call &call, const Footprint *footprints,
                uint64_t *words);

  /// Checks the list that is the call's one buffer, whose `footprint` counts
  /// lent memory too. If it `mayDefer`, it gives nothing for a list that
  /// kernels would check faster.
  std::optional<ListRange> scan(const abi::Call &call,
                                const Footprint &footprint, List list,
                                int64_t limit, bool mayDefer);
  /// Where a verdict on that list lasts until it changes; null if it could
  /// change unseen.
  Verdicts *findVerdicts(const abi::Call &call, const Footprint &footprint);

  /// Waits for the device, or only if it may have a fault. If it has one, drops
  /// what cannot be trusted, and throws it.
  void wait(bool always);
  /// Drops what this thread's launches wrote, from the numbered one on.
  void dropSuspect(uint64_t firstSuspect);

  /// Whether the device has a copy of any of these bytes.
  bool hasAny(const Footprint &footprint);
  /// Whether the device has written any of these bytes since the host saw them.
  bool isStaleOnHost(const Footprint &footprint);
  /// The location of the last launch that wrote near them.
  const char *getLastWriter(const Footprint &footprint);
  /// How many explicit `to`s hold any of them.
  int countHolds(const Footprint &footprint);
  /// Whether anything is held in the memory that mirrors their span.
  bool isNearHold(const Footprint &footprint);
  /// Whether an explicit `to` holds anything. It needs no lock.
  bool holdsAny() const { return numHolds > 0; }

private:
  struct Cached {
    /// An address in each mapping that the thread may have cached.
    std::set<int64_t> addresses;
    Newcomers newcomers;
  };

  void checkOverlap(const abi::Buffer &buffer, const Footprint &footprint);
  /// Returns whether the buffer was newly allocated, and so had nothing to
  /// copy.
  bool fetch(const abi::Call &call, unsigned buffer, Mapping &mapping,
             const Footprint &footprint);
  void dropIfScattered(const abi::Call &call, const Footprint &footprint);
  void dropUnreused(const abi::Call &call, Newcomers &newcomers);
  void reclaimAll(const abi::Call &call);
  void writeBack(const abi::Call &call, Mapping &mapping, const ByteSet &bytes);
  void forget(Mapping &mapping, const ByteSet &bytes);
  void evict(const abi::Call &call, Mapping &mapping, const ByteSet &bytes,
             bool copy);

  Device &device;
  Mappings mappings;
  std::unordered_map<std::thread::id, Cached> cachedBy;
  std::atomic<int64_t> numHolds = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_RESIDENCY_H
