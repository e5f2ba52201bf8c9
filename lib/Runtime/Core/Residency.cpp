//===- Residency.cpp - Which host bytes a device holds --------------------===//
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

template <typename Range, typename Predicate>
static void eraseIf(Range &range, Predicate predicate) {
  range.erase(std::remove_if(range.begin(), range.end(), predicate),
              range.end());
}

static bool isLent(int64_t address) {
  return Scope::get() && Scope::get()->isLent(address);
}

ByteSet Residency::Mapping::withoutHeld(ByteSet bytes) const {
  for (const Hold &hold : holds)
    bytes.remove(hold.footprint);
  return bytes;
}

bool Residency::Mapping::hasRoomFor(int64_t from, int64_t to) const {
  auto start = int64_t(block.memory);
  return !start || (start <= from + shift && to + shift <= start + block.size);
}

void Residency::Mapping::changed(const Footprint &footprint) {
  eraseIf(scans,
          [&](const Scan &scan) { return overlap(scan.footprint, footprint); });
}

Residency::Iterator Residency::firstEndingAfter(int64_t address) {
  return mappings.upper_bound(address);
}

/// The mapping whose span contains the footprint's.
Residency::Mapping *Residency::find(const Footprint &footprint) {
  auto it = firstEndingAfter(footprint.begin);
  if (footprint.empty() || it == mappings.end() ||
      it->second.begin > footprint.begin || it->second.end < footprint.end())
    return nullptr;
  return &it->second;
}

void Residency::checkOverlap(const abi::Buffer &buffer,
                             const Footprint &footprint) {
  if (footprint.empty() || find(footprint))
    return;
  for (auto it = firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    for (const Hold &hold : it->second.holds)
      if (!hold.implicit && hold.footprint.begin < footprint.end() &&
          footprint.begin < hold.footprint.end())
        fail(OffloadErrorInvalid, buffer.name,
             " partly overlaps a buffer that is resident on ", device.name,
             "; make the whole of both resident first [residency]");
}

/// Returns a mapping that spans the footprint, joining any that it overlaps.
Residency::Mapping &Residency::cover(const abi::Call &call,
                                     const Footprint &footprint) {
  if (Mapping *mapping = find(footprint))
    return *mapping;
  Mapping joined{footprint.begin, footprint.end()};
  auto first = firstEndingAfter(joined.begin), last = first;
  for (; last != mappings.end() && last->second.begin < joined.end; ++last) {
    joined.begin = std::min(joined.begin, last->second.begin);
    joined.end = std::max(joined.end, last->second.end);
  }

  if (first != last && std::next(first) == last &&
      first->second.hasRoomFor(joined.begin, joined.end)) {
    auto node = mappings.extract(first);
    node.mapped().begin = joined.begin;
    node.key() = node.mapped().end = joined.end;
    return mappings.insert(std::move(node)).position->second;
  }

  if (!device.backend->sharesHostMemory()) {
    // Keep the host's alignment, up to the widest access that a GPU makes.
    int64_t skew = joined.begin % 16, bytes = joined.end - joined.begin;
    // What has grown may grow again, as under a sliding window.
    int64_t margin = first == last ? 0 : (bytes / 2048 + 1) * 256;
    joined.block =
        device.pool.allocate(skew + bytes + 2 * margin, *device.queue);
    if (!joined.block.memory && std::exchange(margin, 0))
      joined.block = device.pool.allocate(skew + bytes, *device.queue);
    if (!joined.block.memory)
      fail(OffloadErrorMemory, "out of memory on ", device.name,
           ": cannot allocate ", bytes, " bytes");
    device.backend->poison(joined.block.memory, joined.block.size);
    joined.shift = int64_t(joined.block.memory) + margin + skew - joined.begin;
  }
  try {
    for (auto it = first; it != last && joined.block.memory; ++it) {
      Mapping &old = it->second;
      device.markUsed(old.block);
      device.markUsed(joined.block);
      device.queue->stream->copyWithinDevice(
          reinterpret_cast<char *>(old.begin + joined.shift),
          reinterpret_cast<char *>(old.begin + old.shift), old.end - old.begin);
    }
  } catch (const Error &) {
    device.pool.release(joined.block);
    throw;
  }
  std::vector<MemoryPool::Block> vacated;
  for (auto it = first; it != last; it = mappings.erase(it)) {
    Mapping &old = it->second;
    if (old.block.memory)
      vacated.push_back(old.block);
    joined.lastWrite = std::max(joined.lastWrite, old.lastWrite);
    joined.valid.add(old.valid);
    joined.dirty.add(old.dirty);
    joined.holds.insert(joined.holds.end(), old.holds.begin(), old.holds.end());
    joined.cachers.insert(joined.cachers.end(), old.cachers.begin(),
                          old.cachers.end());
  }
  int64_t end = joined.end;
  Mapping &added = mappings.emplace(end, std::move(joined)).first->second;
  for (const MemoryPool::Block &block : vacated)
    device.pool.release(block);
  return added;
}

void Residency::fetch(const abi::Call &call, unsigned buffer, Mapping &mapping,
                      const Footprint &footprint) {
  if (mapping.valid.contains(footprint))
    return;
  if (call.buffers[buffer].flags & abi::Buffer::CopyIn) {
    ByteSet missing(footprint);
    missing.remove(mapping.valid);
    device.copyIn(missing, mapping.block, mapping.shift, call);
  }
  mapping.valid.add(footprint);
}

/// After a fault, what this thread's launches wrote from the failed one on
/// cannot be trusted. What the program holds stays, since it may have nothing
/// to do with the failed kernel.
void Residency::dropSuspect(uint64_t firstSuspect) {
  for (auto &[end, mapping] : mappings) {
    if (mapping.lastWrite < firstSuspect)
      continue;
    ByteSet suspect = mapping.dirty;
    bool isMine = std::count(mapping.cachers.begin(), mapping.cachers.end(),
                             std::this_thread::get_id());
    for (const Hold &hold : mapping.holds) {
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
  // A failed kernel's output must not reach the host, but an earlier one's
  // must.
  std::optional<Error> fault;
  try {
    device.queue->settle();
    device.queue->settle(mapping.writingThread);
  } catch (const Error &error) {
    fault = error;
    dropSuspect(error.firstSuspect);
  }
  try {
    if (!fault || mapping.lastWrite < fault->firstSuspect) {
      device.copyOut(newer, mapping.block, mapping.shift, call);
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
    mapping.changed(part);
  if (!mapping.holds.empty() || !mapping.valid.empty())
    return;
  for (std::thread::id cacher : mapping.cachers) {
    std::set<int64_t> &cached = cachedBy[cacher].addresses;
    cached.erase(cached.lower_bound(mapping.begin),
                 cached.lower_bound(mapping.end));
  }
  MemoryPool::Block block = mapping.block;
  mappings.erase(int64_t(mapping.end));
  if (block.memory)
    device.pool.release(block);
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
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (!footprints[i].empty())
      cover(call, footprints[i])
          .holds.push_back(
              {footprints[i], bool(call.flags & abi::Call::Implicit)});
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (Mapping *mapping = find(footprints[i]))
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
    Mapping *mapping = find(footprint);
    const Hold *best = nullptr;
    for (size_t k = 0; mapping && k < mapping->holds.size(); ++k) {
      const Hold &hold = mapping->holds[k];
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
    mapping->holds.erase(mapping->holds.begin() +
                         (best - mapping->holds.data()));
    if (std::any_of(mapping->holds.begin(), mapping->holds.end(),
                    [&](const Hold &hold) { return hold.footprint == held; }))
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
    Mapping *mapping = find(footprints[i]);
    if (!mapping)
      continue;
    ByteSet bytes = ByteSet(footprints[i]).intersect(mapping->valid);
    if (call.buffers[i].flags & abi::Buffer::CopyOut) {
      writeBack(call, *mapping, bytes);
      continue;
    }
    device.copyIn(bytes, mapping->block, mapping->shift, call);
    mapping->dirty.remove(bytes);
    mapping->changed(footprints[i]);
  }
}

/// Gives up what is cached near a buffer, if it is in many parts that the
/// buffer will not join.
void Residency::dropIfScattered(const abi::Call &call,
                                const Footprint &footprint) {
  auto it = firstEndingAfter(footprint.begin);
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
    Mapping *mapping = find(Footprint::contiguous(*address, *address + 1));
    if (mapping && mapping->isNew && mapping->holds.empty() &&
        mapping->cachers.size() == 1 &&
        mapping->cachers[0] == std::this_thread::get_id())
      evict(call, *mapping, ByteSet(mapping->valid), /*copy=*/true);
  }
}

void Residency::cache(const abi::Call &call, const Footprint *footprints) {
  std::thread::id self = std::this_thread::get_id();
  Cached &cached = cachedBy[self];
  dropUnreused(call, cached.newcomers);
  for (unsigned i = 0; i < call.numBuffers; ++i)
    dropIfScattered(call, footprints[i]);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const Footprint &footprint = footprints[i];
    if (footprint.empty())
      continue;
    Mapping *mapping = find(footprint);
    bool isNew = !mapping;
    if (!mapping) {
      checkOverlap(call.buffers[i], footprint);
      mapping = &cover(call, footprint);
    }
    mapping->isNew = isNew && mapping->valid.empty() &&
                     mapping->end - mapping->begin <= Newcomers::maxBytes;
    if (mapping->isNew)
      cached.newcomers.add(mapping->begin);
    if (std::find(mapping->cachers.begin(), mapping->cachers.end(), self) ==
        mapping->cachers.end()) {
      mapping->cachers.push_back(self);
      cached.addresses.insert(mapping->begin);
    }
    fetch(call, i, *mapping, footprint);
  }
}

void Residency::reclaimAll(const abi::Call &call) {
  std::thread::id self = std::this_thread::get_id();
  // One failure must not leave the other buffers cached.
  std::optional<Error> failure;
  for (int64_t address : std::exchange(cachedBy[self].addresses, {})) {
    Mapping *mapping = find(Footprint::contiguous(address, address + 1));
    if (!mapping ||
        !std::count(mapping->cachers.begin(), mapping->cachers.end(), self))
      continue;
    try {
      writeBack(call, *mapping, mapping->withoutHeld(mapping->valid));
    } catch (const Error &error) {
      failure = failure.value_or(error);
    }
    eraseIf(mapping->cachers, [&](std::thread::id id) { return id == self; });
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
    Mapping *mapping = find(Footprint::contiguous(address, address + 1));
    if (!mapping)
      continue;
    eraseIf(mapping->cachers, [&](std::thread::id id) { return id == self; });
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
    for (auto it = firstEndingAfter(footprint.begin);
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

uint64_t Residency::bind(const abi::Call &call, const Footprint *footprints,
                         uint64_t *words) {
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const abi::Buffer &buffer = call.buffers[i];
    if (footprints[i].empty()) {
      if (!isLent(int64_t(words[buffer.word])))
        words[buffer.word] = 0;
      continue;
    }
    Mapping *mapping = find(footprints[i]);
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
    Mapping &mapping = *find(footprints[i]);
    mapping.dirty.add(footprints[i]);
    mapping.lastWriter = call.location;
    mapping.lastWrite = number;
    mapping.writingThread = std::this_thread::get_id();
    mapping.changed(footprints[i]);
  }
  return number;
}

ListRange Residency::scan(const abi::Call &call, const Footprint &footprint,
                          List list, int64_t limit) {
  Mapping *mapping = find(footprint);
  bool resident = mapping && mapping->valid.contains(footprint);
  if (resident)
    for (const Scan &scan : mapping->scans)
      if (scan.footprint == footprint && scan.count == list.count &&
          scan.range.greatest < limit)
        return scan.range;

  // Check what the kernel will read, which the host's copy need not match.
  std::vector<char> copy;
  if ((resident && mapping->block.memory) || isLent(footprint.begin)) {
    int64_t size = (list.count - 1) * list.strideBytes + list.entryBytes;
    copy.resize(size);
    device.refuseUnderCapture(concat("check ", call.text, " on the host"));
    if (resident)
      device.markUsed(mapping->block);
    device.queue->stream->copyFromDevice(
        {copy.data(),
         reinterpret_cast<char *>(footprint.begin +
                                  (resident ? mapping->shift : 0)),
         size, 1, size});
    list.first = copy.data();
  }
  ListRange range;
  ListProblem problem;
  if (!scanList(list, limit, range, problem))
    fail(OffloadErrorInvalid, call.text, " ", problem);
  if (resident)
    mapping->scans.push_back({footprint, list.count, range});
  return range;
}

bool Residency::hasAny(const Footprint &footprint) {
  for (auto it = firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    if (it->second.valid.overlaps(footprint))
      return true;
  return false;
}

bool Residency::isStaleOnHost(const Footprint &footprint) {
  Mapping *mapping = find(footprint);
  return mapping && mapping->dirty.overlaps(footprint);
}

const char *Residency::getLastWriter(const Footprint &footprint) {
  return find(footprint)->lastWriter;
}

int Residency::countHolds(const Footprint &footprint) {
  int count = 0;
  for (auto it = firstEndingAfter(footprint.begin);
       it != mappings.end() && it->second.begin < footprint.end(); ++it)
    for (const Hold &hold : it->second.holds)
      count += !hold.implicit && overlap(hold.footprint, footprint);
  return count;
}
