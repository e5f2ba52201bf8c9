//===- CudaDriver.h - The CUDA driver, opened at run time -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Declares the little that the runtime uses, so that building needs no toolkit.

#ifndef OFFLOAD_LIB_RUNTIME_CUDA_CUDADRIVER_H
#define OFFLOAD_LIB_RUNTIME_CUDA_CUDADRIVER_H

#include <cstddef>
#include <memory>
#include <string>

namespace offloadrt::cuda {

using Result = int;
using Handle = void *;

constexpr Result outOfMemory = 2;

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

// The member, the driver's symbol, and the parameters.
#define OFFLOAD_CUDA_FUNCTIONS(F)                                              \
  F(init, cuInit, unsigned)                                                    \
  F(version, cuDriverGetVersion, int *)                                        \
  F(errorString, cuGetErrorString, Result, const char **)                      \
  F(deviceCount, cuDeviceGetCount, int *)                                      \
  F(deviceGet, cuDeviceGet, int *, int)                                        \
  F(deviceAttribute, cuDeviceGetAttribute, int *, int, int)                    \
  F(deviceMemory, cuDeviceTotalMem_v2, size_t *, int)                          \
  F(retainContext, cuDevicePrimaryCtxRetain, Handle *, int)                    \
  F(getContext, cuCtxGetCurrent, Handle *)                                     \
  F(setContext, cuCtxSetCurrent, Handle)                                       \
  F(waitContext, cuCtxSynchronize, void)                                       \
  F(exchangeCaptureMode, cuThreadExchangeStreamCaptureMode, int *)             \
  F(getStreamId, cuStreamGetId, Handle, uint64_t *)                            \
  F(getCapture, cuStreamGetCaptureInfo_v2, Handle, int *, uint64_t *,          \
    Handle *, const Handle **, size_t *)                                       \
  F(createUserObject, cuUserObjectCreate, Handle *, void *, void (*)(void *),  \
    unsigned, unsigned)                                                        \
  F(giveUserObject, cuGraphRetainUserObject, Handle, Handle, unsigned,         \
    unsigned)                                                                  \
  F(releaseUserObject, cuUserObjectRelease, Handle, unsigned)                  \
  F(destroyStream, cuStreamDestroy_v2, Handle)                                 \
  F(destroyEvent, cuEventDestroy_v2, Handle)                                   \
  F(fill, cuMemsetD8Async, char *, unsigned char, size_t, Handle)              \
  F(createStream, cuStreamCreate, Handle *, unsigned)                          \
  F(waitStream, cuStreamSynchronize, Handle)                                   \
  F(streamAfterEvent, cuStreamWaitEvent, Handle, Handle, unsigned)             \
  F(createEvent, cuEventCreate, Handle *, unsigned)                            \
  F(recordEvent, cuEventRecord, Handle, Handle)                                \
  F(queryEvent, cuEventQuery, Handle)                                          \
  F(waitEvent, cuEventSynchronize, Handle)                                     \
  F(elapsedTime, cuEventElapsedTime, float *, Handle, Handle)                  \
  F(allocate, cuMemAlloc_v2, char **, size_t)                                  \
  F(deallocate, cuMemFree_v2, char *)                                          \
  F(allocatePinned, cuMemHostAlloc, char **, size_t, unsigned)                 \
  F(deallocatePinned, cuMemFreeHost, void *)                                   \
  F(pointerAttributes, cuPointerGetAttributes, unsigned, int *, void **,       \
    const void *)                                                              \
  F(copyToDevice, cuMemcpyHtoDAsync_v2, char *, const char *, size_t, Handle)  \
  F(copyFromDevice, cuMemcpyDtoHAsync_v2, char *, const char *, size_t,        \
    Handle)                                                                    \
  F(copyWithin, cuMemcpyDtoDAsync_v2, char *, const char *, size_t, Handle)    \
  F(copyRows, cuMemcpy2DAsync_v2, const Memcpy2D *, Handle)                    \
  F(loadModule, cuModuleLoadData, Handle *, const void *)                      \
  F(unloadModule, cuModuleUnload, Handle)                                      \
  F(getFunction, cuModuleGetFunction, Handle *, Handle, const char *)          \
  F(setFunctionAttribute, cuFuncSetAttribute, Handle, int, int)                \
  F(launch, cuLaunchKernelEx, const LaunchConfig *, Handle, void **, void **)  \
  F(beginCapture, cuStreamBeginCapture_v2, Handle, int)                        \
  F(endCapture, cuStreamEndCapture, Handle, Handle *)                          \
  F(instantiateGraph, cuGraphInstantiateWithFlags, Handle *, Handle,           \
    unsigned long long)                                                        \
  F(launchGraph, cuGraphLaunch, Handle, Handle)                                \
  F(destroyGraph, cuGraphDestroy, Handle)                                      \
  F(destroyExecutable, cuGraphExecDestroy, Handle)

struct Driver {
#define OFFLOAD_DECLARE(member, symbol, ...) Result (*member)(__VA_ARGS__);
  OFFLOAD_CUDA_FUNCTIONS(OFFLOAD_DECLARE)
#undef OFFLOAD_DECLARE
  /// Why the driver cannot be used. Empty if it can.
  std::string problem;
  /// Whether that is more than the lack of a driver or of a device.
  bool isBroken = false;
  /// Whether a kernel in a graph may start before the one before it has ended.
  bool startsEarlyInGraphs = false;
};

const Driver &driver();

[[noreturn]] void failWith(Result result, const char *action);

/// Throws unless the driver succeeded. `action` completes "cannot ...".
inline void check(Result result, const char *action) {
  if (result != 0)
    failWith(result, action);
}

/// Destroys its handle. A failure to do so leaves nothing to be done.
template <typename T, Result (*Driver::*destroy)(T)>
struct Destroyer {
  void operator()(T handle) const { (driver().*destroy)(handle); }
};
using OwnedStream =
    std::unique_ptr<void, Destroyer<Handle, &Driver::destroyStream>>;
using OwnedEvent =
    std::unique_ptr<void, Destroyer<Handle, &Driver::destroyEvent>>;
using OwnedGraph =
    std::unique_ptr<void, Destroyer<Handle, &Driver::destroyExecutable>>;
using PinnedMemory =
    std::unique_ptr<char, Destroyer<void *, &Driver::deallocatePinned>>;

OwnedStream createStream(bool orderedWithDefault);
OwnedEvent createEvent(bool isTimed = false);
bool hasHappened(const OwnedEvent &event);
PinnedMemory allocatePinned(size_t bytes);

/// A capture mode in which no call of this thread's harms a capture.
constexpr int relaxedCapture = 2;

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDA_CUDADRIVER_H
