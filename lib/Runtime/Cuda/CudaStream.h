//===- CudaStream.h - Copies and launches on one CUDA stream ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CUDA_CUDASTREAM_H
#define OFFLOAD_LIB_RUNTIME_CUDA_CUDASTREAM_H

#include "Runtime/Core/Backend.h"
#include "Runtime/Cuda/CudaBatcher.h"
#include "Runtime/Cuda/CudaClock.h"
#include "Runtime/Cuda/CudaModules.h"
#include "Runtime/Cuda/CudaStaging.h"

namespace offloadrt::cuda {

/// What the streams of one GPU share. Only `modules` and `clock` are used
/// without the device's lock.
struct Shared {
  Shared(Handle context, int capability, int maxSharedBytes, int maxPitch)
      : context(context), maxPitch(maxPitch),
        modules(capability, maxSharedBytes) {}

  Handle context;
  int maxPitch;
  Modules modules;
  DeviceClock clock;
  PinnedMemory bounce;
  Staging *staging = nullptr;
};

/// A stream of our own, which is ordered with CUDA's default one.
std::unique_ptr<Stream> createOwnStream(Shared &shared);

StreamName identifyStream(Handle stream);
std::unique_ptr<Stream> borrowStream(Shared &shared, const StreamName &name);

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDA_CUDASTREAM_H
