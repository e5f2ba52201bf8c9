//===- MemoryPool.h - Reuse of device memory --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_MEMORYPOOL_H
#define OFFLOAD_LIB_RUNTIME_CORE_MEMORYPOOL_H

#include "Runtime/Core/Queue.h"

#include <functional>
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
  /// Unless it `mustBeUnused`, earlier work of `user` may still touch it.
  Block allocate(int64_t bytes, Queue &user, bool mustBeUnused = false);
  void release(const Block &block);

  /// Takes a block that work which we cannot count may still touch: that of
  /// the block's queue so far, or of any stream if it has none, and the graphs
  /// of `captures`. It needs neither the device's lock nor the driver.
  void setAside(Block block, std::vector<std::shared_ptr<Queue>> captures = {});
  /// Takes back those that `user` alone touches, or all if they are too many.
  void tidy(Queue &user);
  /// Takes back all that no graph has, for which it waits for the device.
  void drain();
  /// Whether `drain` has anything to do. It needs no lock.
  bool canDrain();

  /// Sets aside what can be made again, when the device is full.
  std::function<void()> onShortage;

private:
  struct Aside {
    Block block;
    std::vector<std::shared_ptr<Queue>> captures;

    bool isInGraph() const;
  };

  template <typename Predicate>
  std::vector<Block> takeAside(Predicate &&isWanted);
  /// Leaves most of the device to other libraries and processes.
  int64_t getSpareLimit() const { return backend.getMemorySize() / 8; }
  void keep(Block block);
  void trimTo(int64_t bytes);

  Backend &backend;
  /// By size and address. A loop's temporaries then get the same blocks in each
  /// round, as a graph needs.
  std::map<std::pair<int64_t, uintptr_t>, Block> idle;
  int64_t idleBytes = 0;
  std::mutex asideMutex;
  std::vector<Aside> aside;
  std::atomic<int64_t> asideBytes = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_MEMORYPOOL_H
