//===- Mappings.cpp - Device memory for spans of the host's ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Mappings.h"

#include <algorithm>
#include <utility>

using namespace offloadrt;

ByteSet Mapping::withoutHeld(ByteSet bytes) const {
  for (const Hold &hold : holds)
    bytes.remove(hold.footprint);
  return bytes;
}

bool Mapping::hasRoomFor(int64_t from, int64_t to) const {
  auto start = int64_t(block.memory);
  return !start || (start <= from + shift && to + shift <= start + block.size);
}

bool Mapping::isCachedBy(std::thread::id thread) const {
  return std::find(cachers.begin(), cachers.end(), thread) != cachers.end();
}

void Mapping::removeCacher(std::thread::id thread) {
  cachers.erase(std::remove(cachers.begin(), cachers.end(), thread),
                cachers.end());
}

Mapping *Mappings::find(const Footprint &footprint) {
  auto it = firstEndingAfter(footprint.begin);
  if (footprint.empty() || it == byEnd.end() ||
      it->second.begin > footprint.begin || it->second.end < footprint.end())
    return nullptr;
  return &it->second;
}

Mapping *Mappings::find(int64_t address) {
  auto it = firstEndingAfter(address);
  return it == end() || it->second.begin > address ? nullptr : &it->second;
}

Mapping &Mappings::cover(const Footprint &footprint) {
  if (Mapping *mapping = find(footprint))
    return *mapping;
  Mapping joined{footprint.begin, footprint.end()};
  auto first = firstEndingAfter(joined.begin), last = first;
  for (; last != byEnd.end() && last->second.begin < joined.end; ++last) {
    joined.begin = std::min(joined.begin, last->second.begin);
    joined.end = std::max(joined.end, last->second.end);
  }

  if (first != last && std::next(first) == last &&
      first->second.hasRoomFor(joined.begin, joined.end)) {
    auto node = byEnd.extract(first);
    node.mapped().begin = joined.begin;
    node.key() = node.mapped().end = joined.end;
    return byEnd.insert(std::move(node)).position->second;
  }

  if (!device.backend->sharesHostMemory()) {
    int64_t skew = joined.begin % Device::alignment,
            bytes = joined.end - joined.begin;
    // What has grown may grow again, as under a sliding window.
    int64_t margin = first == last ? 0 : (bytes / 2048 + 1) * 256;
    joined.block =
        device.pool.allocate(skew + bytes + 2 * margin, *device.queue);
    if (!joined.block.memory && std::exchange(margin, 0))
      joined.block = device.pool.allocate(skew + bytes, *device.queue);
    if (!joined.block.memory)
      device.failToAllocate(bytes);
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
  for (auto it = first; it != last; it = byEnd.erase(it)) {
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
  Mapping &added = byEnd.emplace(end, std::move(joined)).first->second;
  for (const MemoryPool::Block &block : vacated)
    device.pool.release(block);
  return added;
}

void Mappings::erase(Mapping &mapping) {
  MemoryPool::Block block = std::move(mapping.block);
  byEnd.erase(int64_t(mapping.end));
  if (block.memory)
    device.pool.release(block);
}
