//===- MemoryPool.cpp - Reuse of device memory ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/MemoryPool.h"

#include <algorithm>

using namespace offloadrt;

/// Each allocation looks through the blocks that are set aside.
constexpr int64_t maxLooseBlocks = 256;

MemoryPool::Block MemoryPool::allocate(int64_t bytes, Queue &user,
                                       bool mustBeUnused) {
  tidy(user);
  bytes = (bytes + 255) / 256 * 256;
  for (auto fit = idle.lower_bound({bytes, 0});
       fit != idle.end() && fit->second.size <= bytes + bytes / 4; ++fit) {
    if ((mustBeUnused || fit->second.queue.get() != &user) &&
        !fit->second.isUnused())
      continue;
    idleBytes -= fit->second.size;
    return idle.extract(fit).mapped();
  }
  char *memory = backend.allocate(bytes);
  for (int attempt = 0; attempt < 2 && !memory && !user.captures; ++attempt) {
    if (attempt && onShortage)
      onShortage();
    bool hasSpare = canDrain() || !idle.empty();
    drain();
    if (!hasSpare)
      continue;
    trimTo(0);
    memory = backend.allocate(bytes);
  }
  return {memory, bytes, nullptr};
}

void MemoryPool::keep(Block block) {
  idleBytes += block.size;
  std::pair key(block.size, uintptr_t(block.memory));
  idle.emplace(key, std::move(block));
}

void MemoryPool::release(const Block &block) {
  keep(block);
  if (!block.queue || !block.queue->captures)
    trimTo(getSpareLimit());
}

bool MemoryPool::Aside::isInGraph() const {
  return std::any_of(captures.begin(), captures.end(),
                     [](auto &queue) { return !queue->stream->isGone(); });
}

void MemoryPool::setAside(Block block,
                          std::vector<std::shared_ptr<Queue>> captures) {
  std::lock_guard lock(asideMutex);
  asideBytes += block.size;
  aside.push_back({std::move(block), std::move(captures)});
}

template <typename Predicate>
std::vector<MemoryPool::Block> MemoryPool::takeAside(Predicate &&isWanted) {
  std::lock_guard lock(asideMutex);
  auto first =
      std::partition(aside.begin(), aside.end(), std::not_fn(isWanted));
  std::vector<Block> taken;
  for (auto each = first; each != aside.end(); ++each) {
    asideBytes -= each->block.size;
    taken.push_back(std::move(each->block));
  }
  aside.erase(first, aside.end());
  return taken;
}

void MemoryPool::tidy(Queue &user) {
  if (!asideBytes)
    return;
  int64_t numLoose = 0, looseBytes = 0;
  auto isUsers = [&](const Aside &each) {
    if (each.block.queue.get() == &user)
      return true;
    if (!each.isInGraph()) {
      ++numLoose;
      looseBytes += each.block.size;
    }
    return false;
  };
  for (Block &block : takeAside(isUsers)) {
    // The queue's next operation follows whatever the caller has added.
    block.lastUse = user.beginUse();
    keep(std::move(block));
  }
  if (user.captures)
    return;
  if (numLoose > maxLooseBlocks || looseBytes > getSpareLimit())
    drain();
  trimTo(getSpareLimit());
}

bool MemoryPool::canDrain() {
  std::lock_guard lock(asideMutex);
  return !std::all_of(aside.begin(), aside.end(),
                      std::mem_fn(&Aside::isInGraph));
}

void MemoryPool::drain() {
  // What is set aside during the wait may be used after it began.
  std::vector<Block> taken =
      takeAside([](const Aside &each) { return !each.isInGraph(); });
  if (taken.empty())
    return;
  try {
    backend.waitForAll();
  } catch (const Error &) {
    for (Block &block : taken)
      setAside(std::move(block));
    throw;
  }
  for (const Block &block : taken)
    keep({block.memory, block.size, nullptr});
  trimTo(getSpareLimit());
}

/// Frees the largest first, but nothing that a graph can still use.
void MemoryPool::trimTo(int64_t bytes) {
  for (auto next = idle.end(); idleBytes > bytes && next != idle.begin();) {
    const Block &block = (--next)->second;
    if (!block.isUnused()) {
      if (block.queue->captures)
        continue;
      std::lock_guard lock(block.queue->mutex);
      block.queue->mark();
      block.queue->stream->waitForMark();
    }
    backend.deallocate(block.memory);
    idleBytes -= block.size;
    next = idle.erase(next);
  }
}
