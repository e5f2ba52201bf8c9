//===- HipDriver.h - AMD's HIP library, opened at run time ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Declares the little that the runtime uses, so that building needs no ROCm.

#ifndef OFFLOAD_LIB_RUNTIME_HIP_HIPDRIVER_H
#define OFFLOAD_LIB_RUNTIME_HIP_HIPDRIVER_H

#include "ABI/Hip.h"
#include "Runtime/Gpu/GpuDriver.h"

namespace offloadrt::hip {

using gpu::Handle;
using gpu::Result;

enum Attribute : uint8_t {
  MaxPitch = 58,
  MemoryBusBits = 59,
  MemoryKilohertz = 60,
  MaxSharedBytes = 74,
};

constexpr int hostToDevice = 1, deviceToHost = 2;
constexpr int devicePointerAttribute = 3;
/// The keys among a launch's `extra` words.
constexpr uintptr_t bufferPointer = 1, bufferSize = 2, extraEnd = 3;

// The members of `gpu::Driver`, and the library's symbols for them.
#define OFFLOAD_HIP_FUNCTIONS(F)                                               \
  F(deviceCount, hipGetDeviceCount)                                            \
  F(deviceGet, hipDeviceGet)                                                   \
  F(deviceAttribute, hipDeviceGetAttribute)                                    \
  F(deviceMemory, hipDeviceTotalMem)                                           \
  F(waitContext, hipDeviceSynchronize)                                         \
  F(exchangeCaptureMode, hipThreadExchangeStreamCaptureMode)                   \
  F(getCapture, hipStreamGetCaptureInfo_v2)                                    \
  F(createStream, hipStreamCreateWithFlags)                                    \
  F(destroyStream, hipStreamDestroy)                                           \
  F(waitStream, hipStreamSynchronize)                                          \
  F(streamAfterEvent, hipStreamWaitEvent)                                      \
  F(createEvent, hipEventCreateWithFlags)                                      \
  F(destroyEvent, hipEventDestroy)                                             \
  F(recordEvent, hipEventRecord)                                               \
  F(queryEvent, hipEventQuery)                                                 \
  F(waitEvent, hipEventSynchronize)                                            \
  F(elapsedTime, hipEventElapsedTime)                                          \
  F(allocate, hipMalloc)                                                       \
  F(deallocate, hipFree)                                                       \
  F(allocatePinned, hipHostMalloc)                                             \
  F(deallocatePinned, hipHostFree)                                             \
  F(pointerAttributes, hipDrvPointerGetAttributes)                             \
  F(fill, hipMemsetD8Async)                                                    \
  F(copyToDevice, hipMemcpyHtoDAsync)                                          \
  F(copyFromDevice, hipMemcpyDtoHAsync)                                        \
  F(copyWithin, hipMemcpyDtoDAsync)                                            \
  F(loadModule, hipModuleLoadData)                                             \
  F(unloadModule, hipModuleUnload)                                             \
  F(getFunction, hipModuleGetFunction)                                         \
  /* And our own. */                                                           \
  F(errorString, hipGetErrorString)                                            \
  F(deviceProperties, hipGetDeviceProperties)                                  \
  F(getCurrent, hipGetDevice)                                                  \
  F(setCurrent, hipSetDevice)                                                  \
  F(copy2D, hipMemcpy2DAsync)                                                  \
  F(launch, hipModuleLaunchKernel)

struct Driver final : gpu::Driver {
  const char *(*errorString)(Result);
  Result (*deviceProperties)(Properties *, int);
  Result (*getCurrent)(int *);
  Result (*setCurrent)(int);
  Result (*copy2D)(void *, size_t, const void *, size_t, size_t, size_t, int,
                   Handle);
  Result (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned, unsigned, Handle, void **, void **);

  /// HIP has no need of contexts, so this makes one of a device's number.
  static Handle toContext(int device) {
    return reinterpret_cast<Handle>(intptr_t(device) + 1);
  }
  Result getContext(Handle &context) const override;
  Result setContext(Handle context) const override;
  Result copyRows(const Copy &copy, bool toDevice,
                  Handle stream) const override;
  bool isPinned(const void *host) const override;
  std::string describe(Result result) const override;
};

const Driver &driver();

} // namespace offloadrt::hip

#endif // OFFLOAD_LIB_RUNTIME_HIP_HIPDRIVER_H
