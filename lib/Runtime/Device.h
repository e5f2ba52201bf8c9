//===- Device.h - A device's queue, with its bookkeeping --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_DEVICE_H
#define OFFLOAD_LIB_RUNTIME_DEVICE_H

#include "Runtime/Backend.h"
#include "Runtime/ByteSet.h"
#include "Runtime/MemoryPool.h"
#include "Runtime/Scope.h"

#include <map>
#include <unordered_map>
#include <vector>

namespace offloadrt {

/// Adds to a backend what all kinds share: the memory pool, faults, tracing and
/// statistics.
class Device {
public:
  Device(std::string name, std::unique_ptr<Backend> backend, bool trace);

  /// Copies host bytes to or from `block`, in which a byte's address is its
  /// host address plus `shift`.
  void copyIn(const ByteSet &bytes, MemoryPool::Block &block, int64_t shift,
              const abi::Call &call);
  void copyOut(const ByteSet &bytes, int64_t shift, const abi::Call &call);

  void launch(const abi::Call &call, uint64_t *words, bool mayHold,
              abi::Hook *sanitizer = nullptr);

  /// Waits for the queue, and throws the fault of a kernel that failed a check.
  void wait();

  /// Does that only if a kernel may have failed one.
  void settle();
  bool isUnsettled() const { return mayHaveFaulted || !keptFaults.empty(); }

  /// Blames a fault that the hardware reported on the launches in flight.
  void attribute(Error &error);

  /// Marks the block as touched by the operation about to be queued.
  void markUsed(MemoryPool::Block &block) { block.lastUse = ++queued; }

  const std::string name;
  const std::unique_ptr<Backend> backend;
  MemoryPool pool;

  struct {
    uint64_t launches = 0, toDeviceBytes = 0, fromDeviceBytes = 0;
  } statistics;

private:
  char *getState(int64_t scratchBytes);
  void clearState();
  void readFault(const std::unordered_map<const abi::Call *, uint64_t> &among);
  void traceCopy(const char *direction, int64_t bytes, const abi::Call &call);

  bool trace, isHost;
  uint64_t queued = 0, finished = 0;
  MemoryPool::Block state;
  bool mayHaveFaulted = false;
  /// The scope that launched those kernels, if any. Their fault is kept for it.
  const Scope *suspect = nullptr;
  std::map<const Scope *, Error> keptFaults;
  /// The number of each such launch's first run since the last wait.
  std::unordered_map<const abi::Call *, uint64_t> suspects;
  /// The distinct launches since the last wait, up to a few; the latest last.
  std::vector<const abi::Call *> inFlight;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_DEVICE_H
