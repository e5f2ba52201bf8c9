//===- GpuStaging.h - Fast copies of pageable memory ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_GPU_GPUSTAGING_H
#define OFFLOAD_LIB_RUNTIME_GPU_GPUSTAGING_H

#include "Runtime/Gpu/GpuDriver.h"

#include "Runtime/Core/Footprint.h"
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

namespace offloadrt::gpu {

/// The driver stages pageable memory with one thread, which cannot keep the bus
/// busy. This stages it with several standing threads. It lives until exit.
class Staging {
public:
  Staging(const Driver &driver, Handle context);

  /// Has read the host's bytes, and queued the rest, when it returns.
  void toDevice(char *device, char *host, int64_t bytes, Handle stream);
  /// Has written the host's bytes when it returns. The gaps between them cross
  /// the bus too, and go no further.
  void fromDevice(const Footprint &host, char *device, Handle stream);

private:
  /// A thread fills or drains one of its two slots while the other is in
  /// flight.
  struct Slot {
    char *memory;
    Owned done;
  };
  struct Job {
    bool toDevice;
    Footprint host;
    char *device;
    int64_t bytes, chunk;
    Handle stream;
  };

  void run(Job next);
  void serve(unsigned lane);
  void work(unsigned lane);
  void upload(Slot *pair);
  void download(Slot *pair);

  const Driver &driver;
  Handle context;
  PinnedMemory memory;
  std::vector<Slot> slots;
  Job job = {};
  std::atomic<int64_t> cursor = 0;
  std::atomic<unsigned> working = 0;
  std::atomic<uint64_t> generation = 0;
  std::mutex mutex;
  std::condition_variable wake;
  bool open = false, isInDoubt = false;
  std::exception_ptr failure;
};

} // namespace offloadrt::gpu

#endif // OFFLOAD_LIB_RUNTIME_GPU_GPUSTAGING_H
