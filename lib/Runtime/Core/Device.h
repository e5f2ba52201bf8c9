//===- Device.h - What all kinds of device share ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_DEVICE_H
#define OFFLOAD_LIB_RUNTIME_CORE_DEVICE_H

#include "Runtime/Core/ByteSet.h"
#include "Runtime/Core/MemoryPool.h"
#include "Runtime/Core/Profile.h"

namespace offloadrt {

/// Adds to a backend its queues, the memory pool, tracing and statistics.
class Device {
public:
  Device(std::string name, std::unique_ptr<Backend> backend, bool trace);

  // Any thread may call these, within a `Backend::Use`.

  /// The queue for one of the caller's streams, as that stream is now. The
  /// call counts among its `numCalls`, until the caller takes it off.
  std::shared_ptr<Queue> findQueue(void *handle);
  /// Its caller holds the lock of `on`.
  void launch(Queue &on, const abi::Call &call, uint64_t *words,
              uint64_t number, bool mayHold, abi::Hook *sanitizer = nullptr);
  /// Waits for every queue, and throws a fault that no running call will.
  void waitForAll();
  void unload(const abi::Module &module);

  // The rest need the device's lock, and work on `queue`.

  /// Copies host bytes to or from `block`, in which a byte's address is its
  /// host address plus `shift`.
  void copyIn(const ByteSet &bytes, MemoryPool::Block &block, int64_t shift,
              const abi::Call &call);
  /// `peeked` is from `peek`, if the queue has been settled since.
  void copyOut(const ByteSet &bytes, MemoryPool::Block &block, int64_t shift,
               const abi::Call &call, const char *peeked = nullptr);
  /// Lets a few bytes come back in the wait that settles the queue, or gives
  /// null.
  const char *peek(const ByteSet &bytes, MemoryPool::Block &block,
                   int64_t shift);
  [[noreturn]] void failToAllocate(int64_t bytes) const;
  /// A block in which every queue and graph can read the span as it is now,
  /// from `begin % alignment` on. Its memory is null if the device is full.
  MemoryPool::Block snapshot(int64_t begin, int64_t end, const abi::Call &call);
  /// Marks the block as touched by the operation about to be queued, which
  /// then follows what another queue does with it.
  void markUsed(MemoryPool::Block &block);
  /// Throws if `queue` is a capture. `what` completes "cannot ...".
  void refuseUnderCapture(const std::string &what) const;

  /// A copy keeps the host's alignment, up to the widest access of a GPU's.
  static constexpr int64_t alignment = 16;

  const std::string name;
  const std::unique_ptr<Backend> backend;
  MemoryPool pool;
  std::shared_ptr<Queue> ownQueue, queue;
  /// Counts the launches that have been given memory of the pool's.
  std::atomic<uint64_t> numBound = 0;
  struct {
    std::atomic<uint64_t> launches = 0, toDeviceBytes = 0, fromDeviceBytes = 0;
  } statistics;
  /// Null unless a profile is asked for. It is set before the first use.
  std::unique_ptr<Profile> profile;

private:
  struct Borrowed {
    std::shared_ptr<Queue> queue;
    /// The number of the last call that named it.
    uint64_t lastCall = 0;
  };

  std::vector<std::shared_ptr<Queue>> getQueues();
  void retireQueues();
  void copyInGraph(const Footprint &part, int64_t shift, const abi::Call &call);
  void traceCopy(int64_t bytes, bool toDevice, const abi::Call &call) const;
  /// Gives the number of bytes.
  int64_t copy(const ByteSet &bytes, int64_t shift, bool toDevice, bool unused,
               const abi::Call &call);

  bool trace;
  StatePool states;
  std::mutex borrowedMutex;
  std::map<StreamName, Borrowed> borrowed;
  uint64_t numCalls = 0;
  /// Those of retired queues, for the next wait.
  std::vector<Error> lateFaults;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_DEVICE_H
