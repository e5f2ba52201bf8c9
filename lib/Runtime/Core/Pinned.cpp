//===- Pinned.cpp - Host memory that a GPU copies at full speed -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Platform.h"

#include <unordered_map>

using namespace offloadrt;

static std::mutex pinnedMutex;
static auto *pinnedBlocks = new std::unordered_map<void *, OpenDevice *>();

void *offloadAllocPinned(size_t bytes) {
  char *memory = nullptr;
  guard("offloadAllocPinned", [&] {
    if (!Platform::get().pinsMemory()) {
      if (bytes < SIZE_MAX - 256)
        memory = static_cast<char *>(
            std::aligned_alloc(256, (bytes / 256 + 1) * 256));
      return;
    }
    OpenDevice &open = Platform::get().open(nullptr, abi::selectedDevice);
    open.use([&](Device &device, Residency &) {
      memory = device.backend->allocatePinned(bytes ? bytes : 1);
      if (!memory)
        return;
      std::lock_guard lock(pinnedMutex);
      pinnedBlocks->emplace(memory, &open);
    });
  });
  return memory;
}

void offloadFreePinned(void *memory) {
  std::unique_lock lock(pinnedMutex);
  auto block = pinnedBlocks->extract(memory);
  if (!block)
    return std::free(memory);
  lock.unlock();
  guard("offloadFreePinned", [&] {
    block.mapped()->use([&](Device &device, Residency &) {
      device.backend->deallocatePinned(memory);
    });
  });
}
