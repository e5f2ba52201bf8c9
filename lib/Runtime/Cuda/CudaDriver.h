//===- CudaDriver.h - The CUDA driver, opened at run time -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Declares the little that the runtime uses, so that building needs no toolkit.

#ifndef OFFLOAD_LIB_RUNTIME_CUDA_CUDADRIVER_H
#define OFFLOAD_LIB_RUNTIME_CUDA_CUDADRIVER_H

#include "Runtime/Gpu/GpuDriver.h"

namespace offloadrt::cuda {

using gpu::Handle;
using gpu::Result;

enum Attribute : uint8_t {
  MaxPitch = 11,
  MemoryKilohertz = 36,
  MemoryBusBits = 37,
  ComputeMajor = 75,
  ComputeMinor = 76,
  MaxSharedBytes = 97,
};

struct Memcpy2D {
  struct Side {
    size_t x, y;
    enum : uint8_t { Host = 1, Device = 2 };
    int memoryType;
    void *host, *device, *array;
    size_t pitch;
  } source, destination;
  size_t width, height;
};

struct LaunchAttribute {
  static constexpr int programmaticSerialization = 6;
  int id;
  alignas(8) int value[16];
};

struct LaunchConfig {
  unsigned grid[3], block[3], sharedBytes;
  Handle stream;
  LaunchAttribute *attributes;
  unsigned numAttributes;
};

// The members of `gpu::Driver`, and the driver's symbols for them.
#define OFFLOAD_CUDA_COMMON_FUNCTIONS(F)                                       \
  F(deviceCount, cuDeviceGetCount)                                             \
  F(deviceGet, cuDeviceGet)                                                    \
  F(deviceAttribute, cuDeviceGetAttribute)                                     \
  F(deviceMemory, cuDeviceTotalMem_v2)                                         \
  F(waitContext, cuCtxSynchronize)                                             \
  F(exchangeCaptureMode, cuThreadExchangeStreamCaptureMode)                    \
  F(getCapture, cuStreamGetCaptureInfo_v2)                                     \
  F(createStream, cuStreamCreate)                                              \
  F(destroyStream, cuStreamDestroy_v2)                                         \
  F(waitStream, cuStreamSynchronize)                                           \
  F(streamAfterEvent, cuStreamWaitEvent)                                       \
  F(createEvent, cuEventCreate)                                                \
  F(destroyEvent, cuEventDestroy_v2)                                           \
  F(recordEvent, cuEventRecord)                                                \
  F(queryEvent, cuEventQuery)                                                  \
  F(waitEvent, cuEventSynchronize)                                             \
  F(elapsedTime, cuEventElapsedTime)                                           \
  F(allocate, cuMemAlloc_v2)                                                   \
  F(deallocate, cuMemFree_v2)                                                  \
  F(allocatePinned, cuMemHostAlloc)                                            \
  F(deallocatePinned, cuMemFreeHost)                                           \
  F(pointerAttributes, cuPointerGetAttributes)                                 \
  F(fill, cuMemsetD8Async)                                                     \
  F(copyToDevice, cuMemcpyHtoDAsync_v2)                                        \
  F(copyFromDevice, cuMemcpyDtoHAsync_v2)                                      \
  F(copyWithin, cuMemcpyDtoDAsync_v2)                                          \
  F(loadModule, cuModuleLoadData)                                              \
  F(unloadModule, cuModuleUnload)                                              \
  F(getFunction, cuModuleGetFunction)

// What that lacks: the member, the driver's symbol, the parameters.
#define OFFLOAD_CUDA_FUNCTIONS(F)                                              \
  F(init, cuInit, unsigned)                                                    \
  F(version, cuDriverGetVersion, int *)                                        \
  F(errorString, cuGetErrorString, Result, const char **)                      \
  F(retainContext, cuDevicePrimaryCtxRetain, Handle *, int)                    \
  F(getCurrent, cuCtxGetCurrent, Handle *)                                     \
  F(setCurrent, cuCtxSetCurrent, Handle)                                       \
  F(getStreamId, cuStreamGetId, Handle, uint64_t *)                            \
  F(createUserObject, cuUserObjectCreate, Handle *, void *, void (*)(void *),  \
    unsigned, unsigned)                                                        \
  F(giveUserObject, cuGraphRetainUserObject, Handle, Handle, unsigned,         \
    unsigned)                                                                  \
  F(releaseUserObject, cuUserObjectRelease, Handle, unsigned)                  \
  F(copy2D, cuMemcpy2DAsync_v2, const Memcpy2D *, Handle)                      \
  F(setFunctionAttribute, cuFuncSetAttribute, Handle, int, int)                \
  F(launch, cuLaunchKernelEx, const LaunchConfig *, Handle, void **, void **)  \
  F(beginCapture, cuStreamBeginCapture_v2, Handle, int)                        \
  F(endCapture, cuStreamEndCapture, Handle, Handle *)                          \
  F(instantiateGraph, cuGraphInstantiateWithFlags, Handle *, Handle,           \
    unsigned long long)                                                        \
  F(launchGraph, cuGraphLaunch, Handle, Handle)                                \
  F(destroyGraph, cuGraphDestroy, Handle)                                      \
  F(destroyExecutable, cuGraphExecDestroy, Handle)

struct Driver final : gpu::Driver {
#define OFFLOAD_DECLARE(member, symbol, ...) Result (*member)(__VA_ARGS__);
  OFFLOAD_CUDA_FUNCTIONS(OFFLOAD_DECLARE)
#undef OFFLOAD_DECLARE

  Result getContext(Handle &context) const override {
    return getCurrent(&context);
  }
  Result setContext(Handle context) const override {
    return setCurrent(context);
  }
  Result copyRows(const Copy &copy, bool toDevice,
                  Handle stream) const override;
  bool isPinned(const void *host) const override;
  std::string describe(Result result) const override;
  bool isFault(Result result) const override;

  /// Whether a kernel in a graph may start before the one before it has ended.
  bool startsEarlyInGraphs = false;
};

const Driver &driver();

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDA_CUDADRIVER_H
