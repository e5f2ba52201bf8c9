//===- CudaClock.h - Timing work with CUDA events ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CUDA_CUDACLOCK_H
#define OFFLOAD_LIB_RUNTIME_CUDA_CUDACLOCK_H

#include "Runtime/Core/Backend.h"
#include "Runtime/Cuda/CudaDriver.h"

#include <mutex>

namespace offloadrt::cuda {

/// Gives one GPU's times by the host's clock. Any thread may use it.
class DeviceClock {
public:
  /// An event, and when it happened.
  struct Anchor {
    OwnedEvent event;
    Clock::time_point time;
  };

  std::unique_ptr<Timer> startTimer(Handle stream);

private:
  std::shared_ptr<const Anchor> getAnchor();

  std::mutex mutex;
  /// It has nothing but anchors, so they happen at once.
  OwnedStream idle;
  std::shared_ptr<const Anchor> anchor;
};

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDA_CUDACLOCK_H
