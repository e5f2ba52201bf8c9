//===- CudaModules.h - The kernels that a GPU has loaded --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CUDA_CUDAMODULES_H
#define OFFLOAD_LIB_RUNTIME_CUDA_CUDAMODULES_H

#include "Runtime/Core/Images.h"
#include "Runtime/Cuda/CudaDriver.h"

#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

namespace offloadrt::cuda {

/// Turns true when every graph of a capture is gone.
using CaptureEnd = std::shared_ptr<std::atomic<bool>>;

bool isPtx(const Image &image);

/// Whether the module has an image for a GPU of this capability.
bool hasImage(const abi::Module &module, int capability);

/// Loads images when they are first used. Any thread may call it.
class Modules {
public:
  Modules(int capability, int maxSharedBytes)
      : capability(capability), maxSharedBytes(maxSharedBytes) {}

  struct Function {
    Handle handle;
    /// Only code for sm_90 and later can wait for its predecessor by itself.
    bool waitsByItself;
  };
  /// `isLent` says that it is for a stream of the caller's, which may be in a
  /// `capture`.
  Function find(const abi::Call &call, uint64_t sharedBytes, bool isLent,
                const CaptureEnd &capture);

  /// These give the index of the module's image. The first calls no driver.
  std::optional<uint32_t> findLoadedImage(const abi::Module &module);
  uint32_t loadImage(const abi::Module &module);

  /// Returns how many unloaded modules the caller's streams may still run.
  size_t unload(const abi::Module &module);
  /// Runs `wait`, which waits for all streams, and unloads those modules,
  /// except for the ones in a graph.
  void unloadAfter(void (*wait)());

private:
  struct Kernel {
    Handle function = nullptr;
    uint64_t sharedBytes = 0;
  };
  struct Loaded {
    Handle handle;
    uint32_t image;
    bool waitsByItself;
    std::vector<Kernel> kernels;
    bool isLent = false;
    std::vector<CaptureEnd> captures = {};

    bool isInGraph();
  };

  Loaded &load(const abi::Module &module);

  int capability, maxSharedBytes;
  std::mutex mutex;
  std::unordered_map<const abi::Module *, Loaded> modules;
  std::list<Loaded> leaving;
};

} // namespace offloadrt::cuda

#endif // OFFLOAD_LIB_RUNTIME_CUDA_CUDAMODULES_H
