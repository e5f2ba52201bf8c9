//===- GpuBackend.h - What the back ends of GPUs share ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_GPU_GPUBACKEND_H
#define OFFLOAD_LIB_RUNTIME_GPU_GPUBACKEND_H

#include "Runtime/Core/DeviceKind.h"
#include "Runtime/Gpu/GpuStream.h"

namespace offloadrt::gpu {

class GpuBackend : public Backend {
public:
  GpuBackend(const Driver &driver, int device, Handle context,
             std::unique_ptr<Modules> modules, int maxPitch);

  int64_t getMemorySize() const final { return int64_t(memorySize); }

  char *allocate(int64_t bytes) final;
  void deallocate(char *memory) final;
  char *allocatePinned(size_t bytes) final;
  void deallocatePinned(void *memory) final;
  void upload(char *to, const char *from, int64_t bytes) final;
  void clearState(char *state) final;
  void readState(abi::State &into, const char *state) final;

  /// A stream of our own, which is ordered with the default one.
  std::unique_ptr<Stream> createStream() final;
  std::unique_ptr<Stream> borrow(const StreamName &name) final;
  void waitForAll() final { shared.modules->waitAndUnload(); }

  uint32_t findImage(const abi::Module &module) final;
  void unload(const abi::Module &module) final;

protected:
  /// Takes the attributes for the memory's clock in kHz, and its bus in bits.
  double getBandwidth(int clockAttribute, int busAttribute) const;

  Shared shared;

private:
  virtual std::unique_ptr<Stream> wrap(Handle stream, Owned owned,
                                       CaptureEnd capture) = 0;
  /// For the graph that the stream is recording.
  virtual CaptureEnd watchCapture(Handle stream) = 0;

  void enter(Use &use) final;
  void leave(Use &use) noexcept final;
  void waitForSide(Result added);

  const Driver &driver;
  int device;
  size_t memorySize = 0;
  /// It follows no other stream.
  Owned side;
  std::mutex recordMutex;
  PinnedMemory record;
};

class GpuKind : public DeviceKind {
public:
  GpuKind(const char *name, int priority, int dlpackType)
      : DeviceKind({name, "the GPU", priority, /*isNumbered=*/true,
                    /*pinsMemory=*/true, dlpackType}) {}

  int count(std::string &whyNone) const final;
  bool isBroken() const final { return getDriver().isBroken; }

private:
  /// Starts it, the first time.
  virtual const Driver &getDriver() const = 0;
};

} // namespace offloadrt::gpu

#endif // OFFLOAD_LIB_RUNTIME_GPU_GPUBACKEND_H
