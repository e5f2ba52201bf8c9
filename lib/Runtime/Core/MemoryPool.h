//===- MemoryPool.h - Reuse of device memory --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_MEMORYPOOL_H
#define OFFLOAD_LIB_RUNTIME_CORE_MEMORYPOOL_H

#include "Runtime/Core/Queue.h"

#include <map>

namespace offloadrt {

/// Keeps freed blocks for the next allocation. A queue runs in order, so it can
/// have a block again while its kernels that use it are still queued.
class MemoryPool {
public:
  struct Block {
    char *memory = nullptr;
    int64_t size = 0;
    /// The last operation that touches the block, and its queue.
    std::shared_ptr<Queue> queue;
    uint64_t lastUse = 0;

    bool isUnused() const { return !queue || queue->hasFinished(lastUse); }
  };

  explicit MemoryPool(Backend &backend) : backend(backend) {}

  /// The block's memory is null if the device has too little.
  Block allocate(int64_t bytes, const Queue &user);
  void release(const Block &block);

private:
  void trimTo(int64_t bytes);

  Backend &backend;
  std::multimap<int64_t, Block> idle;
  int64_t idleBytes = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_MEMORYPOOL_H
