//===- GpuModules.h - The kernels that a GPU has loaded ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_GPU_GPUMODULES_H
#define OFFLOAD_LIB_RUNTIME_GPU_GPUMODULES_H

#include "Runtime/Core/Images.h"
#include "Runtime/Gpu/GpuDriver.h"

#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

namespace offloadrt::gpu {

/// Turns true when every graph of a capture is gone.
using CaptureEnd = std::shared_ptr<std::atomic<bool>>;

/// Loads images when they are first used. Any thread may call it.
class Modules {
public:
  /// `arch` is the target that suits the GPU. With `keepsImages`, the driver
  /// may read an image's bytes for as long as it is loaded.
  Modules(const Driver &driver, std::string arch, int maxSharedBytes,
          bool keepsImages)
      : driver(driver), arch(std::move(arch)), maxSharedBytes(maxSharedBytes),
        keepsImages(keepsImages) {}
  virtual ~Modules() = default;

  struct Function {
    Handle handle;
    /// Whether it can wait for its predecessor by itself.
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
  /// Waits for all streams, and unloads those modules, except for the ones in a
  /// graph.
  void waitAndUnload();

private:
  /// The images that the GPU can run, best first.
  virtual std::vector<Image> findImages(const abi::Module &module) const = 0;
  virtual bool waitsByItself(const Image & /*image*/) const { return false; }
  /// Lets a kernel have this much dynamic shared memory.
  virtual Result allowSharedBytes(Handle /*function*/, int /*bytes*/) const {
    return 0;
  }

  struct Kernel {
    Handle function = nullptr;
    uint64_t sharedBytes = 0;
  };
  struct Loaded {
    Handle handle;
    uint32_t image;
    bool waitsByItself;
    std::vector<Kernel> kernels;
    std::unique_ptr<const std::string> bytes;
    bool isLent = false;
    std::vector<CaptureEnd> captures = {};

    bool isInGraph();
  };

  Loaded &load(const abi::Module &module);

  const Driver &driver;
  std::string arch;
  int maxSharedBytes;
  bool keepsImages;
  std::mutex mutex;
  std::unordered_map<const abi::Module *, Loaded> modules;
  std::list<Loaded> leaving;
};

} // namespace offloadrt::gpu

#endif // OFFLOAD_LIB_RUNTIME_GPU_GPUMODULES_H
