//===- MemoryPool.cpp - Reuse of device memory ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/MemoryPool.h"

using namespace offloadrt;

MemoryPool::Block MemoryPool::allocate(int64_t bytes) {
  bytes = (bytes + 255) / 256 * 256;
  auto fit = idle.lower_bound(bytes);
  if (fit != idle.end() && fit->first <= bytes + bytes / 4) {
    Block block = fit->second;
    idleBytes -= block.size;
    idle.erase(fit);
    return block;
  }
  char *memory = backend.allocate(bytes);
  if (!memory && !idle.empty()) {
    trimTo(0);
    memory = backend.allocate(bytes);
  }
  return {memory, bytes};
}

void MemoryPool::release(const Block &block) {
  idle.emplace(block.size, block);
  idleBytes += block.size;
  // Leave most of the device to other libraries and processes.
  trimTo(backend.getMemorySize() / 8);
}

void MemoryPool::trimTo(int64_t bytes) {
  while (idleBytes > bytes) {
    Block largest = idle.extract(std::prev(idle.end())).mapped();
    idleBytes -= largest.size;
    backend.deallocate(largest.memory);
  }
}
