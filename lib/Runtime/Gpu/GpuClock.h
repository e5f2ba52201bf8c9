//===- GpuClock.h - Timing work with events ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_GPU_GPUCLOCK_H
#define OFFLOAD_LIB_RUNTIME_GPU_GPUCLOCK_H

#include "Runtime/Gpu/GpuDriver.h"

#include <mutex>

namespace offloadrt::gpu {

/// Gives one GPU's times by the host's clock. Any thread may use it.
class DeviceClock {
public:
  /// An event, and when it happened.
  struct Anchor {
    Owned event;
    Clock::time_point time;
  };

  explicit DeviceClock(const Driver &driver) : driver(driver) {}

  std::unique_ptr<Timer> startTimer(Handle stream);

private:
  std::shared_ptr<const Anchor> getAnchor();

  const Driver &driver;
  std::mutex mutex;
  /// It has nothing but anchors, so they happen at once.
  Owned idle;
  std::shared_ptr<const Anchor> anchor;
};

} // namespace offloadrt::gpu

#endif // OFFLOAD_LIB_RUNTIME_GPU_GPUCLOCK_H
