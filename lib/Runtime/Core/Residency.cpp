//===- Residency.cpp - Which host bytes a device holds --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Residency.h"

#include "Runtime/Core/Fresh.h"
#include "Runtime/Core/Scope.h"

#include <algorithm>
#include <optional>
#include <sys/mman.h>
#include <utility>

using namespace offloadrt;

static bool isLent(int64_t address) {
  return Scope::get() && Scope::get()->isLent(address);
}

void Residency::checkOverlap(const abi::Buffer &buffer,
                             const Footprint &footprint) {
  if (footprint.empty() || mappings.find(footprint))
    return;
  for (auto it = mappings.firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    for (const Mapping::Hold &hold : it->second.holds)
      if (!hold.implicit && hold.footprint.begin < footprint.end() &&
          footprint.begin < hold.footprint.end())
        fail(OffloadErrorInvalid, buffer.name,
             " partly overlaps a buffer that is resident on ", device.name,
             "; make the whole of both resident first [residency]");
}

/// `malloc` maps this much afresh each time, and to touch it a small page at a
/// time can take as long as the kernel that fills it.
static void preferHugePages(const Footprint &fresh) {
  constexpr int64_t least = 32 << 20, page = 2 << 20;
  int64_t begin = (fresh.begin + page - 1) & -page, end = fresh.end() & -page;
  if (fresh.rank == 0 && fresh.width >= least)
    madvise(reinterpret_cast<void *>(begin), end - begin, MADV_HUGEPAGE);
}

bool Residency::fetch(const abi::Call &call, unsigned buffer, Mapping &mapping,
                      const Footprint &footprint) {
  bool isFresh = FreshSpans::get().take(footprint.begin, footprint.end());
  if (mapping.valid.contains(footprint))
    return isFresh;
  mapping.isUntouched = isFresh && mapping.block.memory &&
                        (mapping.isUntouched || mapping.valid.empty());
  if (isFresh && device.backend->sharesHostMemory())
    preferHugePages(footprint);
  if (!isFresh && call.buffers[buffer].flags & abi::Buffer::CopyIn) {
    ByteSet missing(footprint);
    missing.remove(mapping.valid);
    device.copyIn(missing, mapping.block, mapping.shift, call);
  }
  mapping.valid.add(footprint);
  return isFresh;
}

/// After a fault, what this thread's launches wrote from the failed one on
/// cannot be trusted. What the program holds stays, since it may have nothing
/// to do with the failed kernel.
void Residency::dropSuspect(uint64_t firstSuspect) {
  for (auto &[end, mapping] : mappings) {
    if (mapping.lastWrite < firstSuspect)
      continue;
    ByteSet suspect = mapping.dirty;
    bool isMine = mapping.isCachedBy(std::this_thread::get_id());
    for (const Mapping::Hold &hold : mapping.holds) {
      if (hold.implicit)
        isMine |= hold.owner == std::this_thread::get_id();
      else
        suspect.remove(hold.footprint);
    }
    if (!isMine)
      continue;
    mapping.valid.remove(mapping.withoutHeld(suspect));
    mapping.dirty.remove(suspect);
  }
}

void Residency::wait(bool always) {
  try {
    always ? device.queue->wait() : device.queue->settle();
  } catch (const Error &error) {
    dropSuspect(error.firstSuspect);
    throw;
  }
}

void Residency::writeBack(const abi::Call &call, Mapping &mapping,
                          const ByteSet &bytes) {
  ByteSet newer = mapping.dirty.intersect(bytes);
  mapping.dirty.remove(newer);
  if (newer.empty())
    return;
  mapping.isUntouched = false;
  // A failed kernel's output must not reach the host, but an earlier one's
  // must.
  std::optional<Error> fault;
  const char *peeked = nullptr;
  try {
    peeked = device.peek(newer, mapping.block, mapping.shift);
    device.queue->settle();
    device.queue->settle(mapping.writingThread);
  } catch (const Error &error) {
    fault = error;
    dropSuspect(error.firstSuspect);
  }
  try {
    if (!fault || mapping.lastWrite < fault->firstSuspect) {
      device.copyOut(newer, mapping.block, mapping.shift, call,
                     fault ? nullptr : peeked);
      newer = {};
    }
  } catch (const Error &error) {
    fault = fault.value_or(error);
    dropSuspect(0);
  }
  mapping.valid.remove(mapping.withoutHeld(newer));
  if (fault)
    throw Error(*fault);
}

/// Drops the device's copy of the bytes, and the mapping if that empties it.
void Residency::forget(Mapping &mapping, const ByteSet &bytes) {
  mapping.valid.remove(bytes);
  mapping.dirty.remove(bytes);
  for (const Footprint &part : bytes)
    mapping.verdicts.forget(part);
  if (!mapping.holds.empty() || !mapping.valid.empty())
    return;
  if (Scope *scope = Scope::get(); scope && mapping.isUntouched)
    scope->untouched = mapping.begin;
  for (std::thread::id cacher : mapping.cachers) {
    std::set<int64_t> &cached = cachedBy[cacher].addresses;
    cached.erase(cached.lower_bound(mapping.begin),
                 cached.lower_bound(mapping.end));
  }
  mappings.erase(mapping);
}

Mapping Residency::surrender(const Footprint &footprint) {
  Mapping &mapping = *mappings.find(footprint);
  device.markUsed(mapping.block);
  Mapping given{mapping.begin, mapping.end, std::exchange(mapping.block, {}),
                mapping.shift};
  given.isUntouched = mapping.isUntouched;
  forget(mapping, ByteSet(Footprint::contiguous(given.begin, given.end)));
  return given;
}

void Residency::evict(const abi::Call &call, Mapping &mapping,
                      const ByteSet &bytes, bool copy) {
  try {
    if (copy)
      writeBack(call, mapping, bytes);
  } catch (const Error &) {
    forget(mapping, bytes);
    throw;
  }
  forget(mapping, bytes);
}

void Residency::to(const abi::Call &call, const Footprint *footprints) {
  for (unsigned i = 0; i < call.numBuffers; ++i)
    checkOverlap(call.buffers[i], footprints[i]);
  // Join the spans first, so that no contents have to move.
  bool implicit = call.flags & abi::Call::Implicit;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (footprints[i].empty())
      continue;
    mappings.cover(footprints[i]).holds.push_back({footprints[i], implicit});
    numHolds += !implicit;
  }
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (Mapping *mapping = mappings.find(footprints[i]))
      fetch(call, i, *mapping, footprints[i]);
}

void Residency::from(const abi::Call &call, const Footprint *footprints) {
  bool implicit = call.flags & abi::Call::Implicit;
  // A fault must not leave the later buffers held.
  std::optional<Error> fault;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const Footprint &footprint = footprints[i];
    if (footprint.empty())
      continue;
    // Prefer the hold of this very buffer to one that spans it.
    Mapping *mapping = mappings.find(footprint);
    const Mapping::Hold *best = nullptr;
    for (size_t k = 0; mapping && k < mapping->holds.size(); ++k) {
      const Mapping::Hold &hold = mapping->holds[k];
      if (hold.implicit == implicit &&
          hold.footprint.begin <= footprint.begin &&
          footprint.end() <= hold.footprint.end() &&
          !(best && best->footprint == footprint))
        best = &hold;
    }
    if (!best)
      fail(OffloadErrorInvalid, call.buffers[i].name, " is not resident on ",
           device.name, ": this 'from' has no 'to' [residency]");
    Footprint held = best->footprint;
    numHolds -= !implicit;
    mapping->holds.erase(mapping->holds.begin() +
                         (best - mapping->holds.data()));
    if (std::any_of(
            mapping->holds.begin(), mapping->holds.end(),
            [&](const Mapping::Hold &hold) { return hold.footprint == held; }))
      continue;
    // A launch never discards what an earlier one wrote.
    bool copy = implicit || call.buffers[i].flags & abi::Buffer::CopyOut;
    try {
      evict(call, *mapping, mapping->withoutHeld(ByteSet(held)), copy);
    } catch (const Error &error) {
      fault = fault.value_or(error);
    }
  }
  if (fault)
    throw Error(*fault);
}

void Residency::update(const abi::Call &call, const Footprint *footprints) {
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    checkOverlap(call.buffers[i], footprints[i]);
    Mapping *mapping = mappings.find(footprints[i]);
    if (!mapping)
      continue;
    ByteSet bytes = ByteSet(footprints[i]).intersect(mapping->valid);
    if (call.buffers[i].flags & abi::Buffer::CopyOut) {
      writeBack(call, *mapping, bytes);
      continue;
    }
    device.copyIn(bytes, mapping->block, mapping->shift, call);
    mapping->dirty.remove(bytes);
    mapping->verdicts.forget(footprints[i]);
  }
}

uint64_t Residency::bind(const abi::Call &call, const Footprint *footprints,
                         uint64_t *words) {
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const abi::Buffer &buffer = call.buffers[i];
    if (footprints[i].empty()) {
      if (!isLent(int64_t(words[buffer.word])))
        words[buffer.word] = 0;
      continue;
    }
    Mapping *mapping = mappings.find(footprints[i]);
    // Unless the launch is one that caches, being cached is not enough.
    if (!mapping || !mapping->valid.contains(footprints[i]) ||
        (!(call.flags & abi::Call::Cached) && mapping->holds.empty()))
      fail(OffloadErrorInvalid, buffer.name, " is not resident on ",
           device.name, " [residency]");
    words[buffer.word] += mapping->shift;
    device.markUsed(mapping->block);
    mapping->numNibbles = 0;
  }
  uint64_t number = ++device.numBound;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (!(call.buffers[i].flags & abi::Buffer::Written) ||
        footprints[i].empty())
      continue;
    Mapping &mapping = *mappings.find(footprints[i]);
    mapping.dirty.add(footprints[i]);
    mapping.lastWriter = call.location;
    mapping.lastWrite = number;
    mapping.writingThread = std::this_thread::get_id();
    mapping.verdicts.forget(footprints[i]);
  }
  return number;
}

Verdicts *Residency::findVerdicts(const abi::Call &call,
                                  const Footprint &footprint) {
  // Only code that caches says when the host may write.
  if (isLent(footprint.begin))
    return call.flags & abi::Call::Cached ? &Scope::get()->verdicts : nullptr;
  Mapping *mapping = mappings.find(footprint);
  return mapping && mapping->valid.contains(footprint) ? &mapping->verdicts
                                                       : nullptr;
}

std::optional<ListRange> Residency::scan(const abi::Call &call,
                                         const Footprint &footprint, List list,
                                         int64_t limit, bool mayDefer) {
  Verdicts *verdicts = findVerdicts(call, footprint);
  if (auto known =
          verdicts ? verdicts->find(footprint, list, limit) : std::nullopt)
    return known;

  // Check what the kernel will read, which the host's copy need not match.
  bool lent = isLent(footprint.begin), resident = verdicts && !lent;
  Mapping *mapping = mappings.find(footprint);
  std::vector<char> copy;
  if ((resident && mapping->block.memory) || lent) {
    device.refuseUnderCapture(concat("check ", call.text, " on the host"));
    if (mayDefer && list.isLong())
      return std::nullopt;
    int64_t reach = (list.count - 1) * list.strideBytes;
    int64_t size = std::abs(reach) + list.entryBytes;
    int64_t before = std::max<int64_t>(-reach, 0);
    copy.resize(size);
    if (resident)
      device.markUsed(mapping->block);
    device.queue->stream->copyFromDevice(
        {copy.data(),
         reinterpret_cast<char *>(intptr_t(list.first) - before +
                                  (resident ? mapping->shift : 0)),
         size, 1, size});
    list.first = copy.data() + before;
  }
  ListRange range;
  ListProblem problem;
  if (!scanList(list, limit, range, problem))
    fail(OffloadErrorInvalid, call.text, " ", problem);
  if (verdicts)
    verdicts->add(footprint, list, range);
  return range;
}

bool Residency::hasAny(const Footprint &footprint) {
  for (auto it = mappings.firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    if (it->second.valid.overlaps(footprint))
      return true;
  return false;
}

bool Residency::isStaleOnHost(const Footprint &footprint) {
  Mapping *mapping = mappings.find(footprint);
  return mapping && mapping->dirty.overlaps(footprint);
}

const char *Residency::getLastWriter(const Footprint &footprint) {
  return mappings.find(footprint)->lastWriter;
}

int Residency::countHolds(const Footprint &footprint) {
  int count = 0;
  for (auto it = mappings.firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    for (const Mapping::Hold &hold : it->second.holds)
      count += !hold.implicit && overlap(hold.footprint, footprint);
  return count;
}

bool Residency::isNearHold(const Footprint &footprint) {
  for (auto it = mappings.firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    if (!it->second.holds.empty())
      return true;
  return false;
}
