//===- MemoryPool.h - Reuse of device memory --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_MEMORYPOOL_H
#define OFFLOAD_LIB_RUNTIME_MEMORYPOOL_H

#include "Runtime/Backend.h"

#include <map>

namespace offloadrt {

/// Keeps freed blocks for the next allocation. A device has one in-order queue,
/// so a block can be handed out again while kernels that use it are queued.
class MemoryPool {
public:
  struct Block {
    char *memory = nullptr;
    int64_t size = 0;
    /// The number of the last queued operation that touches the block.
    uint64_t lastUse = 0;
  };

  explicit MemoryPool(Backend &backend) : backend(backend) {}

  /// The block's memory is null if the device has too little.
  Block allocate(int64_t bytes);
  void release(const Block &block);

private:
  void trimTo(int64_t bytes);

  Backend &backend;
  std::multimap<int64_t, Block> idle;
  int64_t idleBytes = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_MEMORYPOOL_H
