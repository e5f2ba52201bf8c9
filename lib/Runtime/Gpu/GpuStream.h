//===- GpuStream.h - Copies on one of a GPU's streams -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_GPU_GPUSTREAM_H
#define OFFLOAD_LIB_RUNTIME_GPU_GPUSTREAM_H

#include "Runtime/Gpu/GpuClock.h"
#include "Runtime/Gpu/GpuModules.h"
#include "Runtime/Gpu/GpuStaging.h"
#include <mutex>

namespace offloadrt::gpu {

/// What the streams of one GPU share. `bounce` and `staging` need the device's
/// lock.
struct Shared {
  const Driver &driver;
  Handle context;
  std::unique_ptr<Modules> modules;
  int maxPitch;
  DeviceClock clock{driver};
  PinnedMemory bounce = {};
  Staging *staging = nullptr;
  std::mutex verdictMutex = {};
  PinnedMemory verdict = {};
};

/// All of a stream but its launches.
class GpuStream : public Stream {
public:
  /// `owned` is null for one of the caller's, which may be in a `capture`.
  GpuStream(Shared &shared, Handle stream, Owned owned, CaptureEnd capture)
      : driver(shared.driver), stream(stream), capture(std::move(capture)),
        shared(shared), owned(std::move(owned)) {}

  void copyToDevice(const Copy &copy, bool unused) final;
  void copyFromDevice(const Copy &copy) final;
  bool gatherFromDevice(const Footprint &part, int64_t shift) final;
  const char *peek(const char *device, int64_t bytes) final;
  void copyWithinDevice(char *to, const char *from, int64_t bytes) final;

  void launch(const abi::Call &call, uint64_t *words, bool mayHold) final;
  void wait() final;
  bool waitForVerdict(const char *state) final;
  void *share() final;
  void load(const abi::Call &call, uint64_t *words) final { find(call, words); }
  std::unique_ptr<Timer> startTimer() final;

  void mark() final;
  bool hasReachedMark() final { return !end || driver.hasHappened(end); }
  void waitForMark() final;
  void runAfterMark(Stream &other) final;

  bool isPermanent() const final { return uintptr_t(stream) <= legacyStream; }
  bool isThreadBound() const final { return uintptr_t(stream) == threadStream; }
  bool isGone() const final { return capture && *capture; }

protected:
  const Driver &driver;
  const Handle stream;
  const CaptureEnd capture;

private:
  virtual void submit(const abi::Call &call, Modules::Function function,
                      uint64_t *words, bool mayHold) = 0;

  Modules::Function find(const abi::Call &call, uint64_t *words);
  void runAfter(const Owned &event);
  void copyDirectly(const Copy &copy, bool toDevice, Handle on) const;
  Staging &getStaging();

  Shared &shared;
  Owned owned, uploads, uploaded, end;
  /// Whether kernels may be running.
  bool busy = false;
};

} // namespace offloadrt::gpu

#endif // OFFLOAD_LIB_RUNTIME_GPU_GPUSTREAM_H
