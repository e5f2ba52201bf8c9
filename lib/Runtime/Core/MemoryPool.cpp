//===- MemoryPool.cpp - Reuse of device memory ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/MemoryPool.h"

using namespace offloadrt;

MemoryPool::Block MemoryPool::allocate(int64_t bytes, const Queue &user) {
  bytes = (bytes + 255) / 256 * 256;
  for (auto fit = idle.lower_bound(bytes);
       fit != idle.end() && fit->first <= bytes + bytes / 4; ++fit) {
    if (fit->second.queue.get() != &user && !fit->second.isUnused())
      continue;
    idleBytes -= fit->first;
    return idle.extract(fit).mapped();
  }
  char *memory = backend.allocate(bytes);
  if (!memory && !idle.empty() && !user.captures) {
    trimTo(0);
    memory = backend.allocate(bytes);
  }
  return {memory, bytes, nullptr};
}

void MemoryPool::release(const Block &block) {
  idle.emplace(block.size, block);
  idleBytes += block.size;
  // Leave most of the device to other libraries and processes.
  if (!block.queue || !block.queue->captures)
    trimTo(backend.getMemorySize() / 8);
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
