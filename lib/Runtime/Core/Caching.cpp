//===- Caching.cpp - How long what a launch fetched stays -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Residency.h"

#include "Runtime/Core/Scope.h"

#include <algorithm>
#include <optional>
#include <utility>

using namespace offloadrt;

/// A copy of a few bytes takes about as long as a large one takes for this
/// many.
constexpr int64_t nibbleBytes = 256 << 10;
constexpr int64_t minNibbles = 4, maxNibbles = 1024;
/// Each launch looks through the parts of what it finds cached.
constexpr size_t maxParts = 128;

/// Gives up what is cached near a buffer, if it is in many parts that the
/// buffer will not join.
void Residency::dropIfScattered(const abi::Call &call,
                                const Footprint &footprint) {
  auto it = mappings.firstEndingAfter(footprint.begin);
  if (footprint.empty() || it == mappings.end() ||
      it->second.begin >= footprint.end())
    return;
  Mapping &mapping = it->second;
  // Another thread may be between fetching its part and launching on it.
  if (mapping.valid.countParts() <= maxParts || !mapping.holds.empty() ||
      mapping.cachers != std::vector{std::this_thread::get_id()})
    return;
  size_t apart = std::count_if(
      mapping.valid.begin(), mapping.valid.end(),
      [&](const Footprint &part) { return !overlap(part, footprint); });
  if (apart > maxParts)
    evict(call, mapping,
          ByteSet(Footprint::contiguous(mapping.begin, mapping.end)),
          /*copy=*/true);
}

void Residency::dropUnreused(const abi::Call &call, Newcomers &newcomers) {
  while (std::optional<int64_t> address = newcomers.takeOldest()) {
    Mapping *mapping = mappings.find(*address);
    if (mapping && mapping->isNew && mapping->holds.empty() &&
        mapping->cachers.size() == 1 &&
        mapping->cachers[0] == std::this_thread::get_id())
      evict(call, *mapping, ByteSet(mapping->valid), /*copy=*/true);
  }
}

void Residency::cache(const abi::Call &call, const Footprint *footprints) {
  std::thread::id self = std::this_thread::get_id();
  Cached &cached = cachedBy[self];
  // A call on lent arrays alone must not wait for a copy back.
  const Scope *scope = Scope::get();
  bool keepsAll = scope && scope->device && !scope->hasHostArrays;
  if (!keepsAll)
    dropUnreused(call, cached.newcomers);
  for (unsigned i = 0; i < call.numBuffers; ++i)
    dropIfScattered(call, footprints[i]);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const Footprint &footprint = footprints[i];
    if (footprint.empty())
      continue;
    Mapping *mapping = mappings.find(footprint);
    bool isNew = !mapping;
    if (!mapping) {
      checkOverlap(call.buffers[i], footprint);
      mapping = &mappings.cover(footprint);
    }
    isNew &= !keepsAll && mapping->valid.empty() &&
             mapping->end - mapping->begin <= Newcomers::maxBytes;
    if (!mapping->isCachedBy(self)) {
      mapping->cachers.push_back(self);
      cached.addresses.insert(mapping->begin);
    }
    mapping->isNew = false;
    // A temporary leaves by itself, when it is freed.
    if (!fetch(call, i, *mapping, footprint) && isNew) {
      mapping->isNew = true;
      cached.newcomers.add(mapping->begin);
    }
  }
}

bool Residency::tryReserve(const abi::Call &call, const Footprint *footprints) {
  if (device.queue->captures)
    return false;
  try {
    for (unsigned i = 0; i < call.numBuffers; ++i) {
      if (footprints[i].empty())
        continue;
      checkOverlap(call.buffers[i], footprints[i]);
      mappings.cover(footprints[i]);
    }
    return true;
  } catch (const Error &error) {
    if (error.kind != OffloadErrorMemory && error.kind != OffloadErrorInvalid)
      throw;
  }
  // This gives up the mappings that hold nothing.
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (Mapping *mapping =
            footprints[i].empty() ? nullptr : mappings.find(footprints[i]))
      forget(*mapping, ByteSet());
  return false;
}

void Residency::reclaimAll(const abi::Call &call) {
  std::thread::id self = std::this_thread::get_id();
  // One failure must not leave the other buffers cached.
  std::optional<Error> failure;
  for (int64_t address : std::exchange(cachedBy[self].addresses, {})) {
    Mapping *mapping = mappings.find(address);
    if (!mapping || !mapping->isCachedBy(self))
      continue;
    try {
      writeBack(call, *mapping, mapping->withoutHeld(mapping->valid));
    } catch (const Error &error) {
      failure = failure.value_or(error);
    }
    mapping->removeCacher(self);
    try {
      forget(*mapping, mapping->withoutHeld(mapping->valid));
    } catch (const Error &error) {
      failure = failure.value_or(error);
    }
  }
  cachedBy.erase(self);
  if (failure)
    throw Error(*failure);
}

void Residency::abandon() {
  std::thread::id self = std::this_thread::get_id();
  for (int64_t address : std::exchange(cachedBy[self].addresses, {})) {
    Mapping *mapping = mappings.find(address);
    if (!mapping)
      continue;
    mapping->removeCacher(self);
    guard("offload",
          [&] { forget(*mapping, mapping->withoutHeld(mapping->valid)); });
  }
}

void Residency::reclaim(const abi::Call &call, const Footprint *footprints) {
  if (!call.numBuffers)
    return reclaimAll(call);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const Footprint &footprint = footprints[i];
    uint32_t flags = call.buffers[i].flags;
    for (auto it = mappings.firstEndingAfter(footprint.begin);
         it != mappings.end() && it->second.begin < footprint.end();) {
      Mapping &mapping = (it++)->second;
      bool drops = flags != abi::Buffer::CopyOut;
      if (!(drops ? mapping.valid : mapping.dirty).overlaps(footprint))
        continue;
      ByteSet bytes = mapping.withoutHeld(ByteSet(footprint));
      if (bytes.empty())
        continue;
      bool copy = flags & abi::Buffer::CopyOut;
      // Once the small copies have cost about as much as a whole one, make
      // that.
      if (++mapping.numNibbles >
          std::min(minNibbles + (mapping.end - mapping.begin) / nibbleBytes,
                   maxNibbles)) {
        if (!copy)
          mapping.dirty.remove(bytes);
        bytes = mapping.withoutHeld(mapping.valid);
        copy = true;
      }
      if (drops)
        evict(call, mapping, bytes, copy);
      else
        writeBack(call, mapping, bytes);
    }
  }
}
