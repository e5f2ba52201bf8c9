//===- HipBackend.cpp - An AMD GPU, through HIP ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Error.h"
#include "Runtime/Gpu/GpuBackend.h"
#include "Runtime/Hip/HipDriver.h"

using namespace offloadrt;
using namespace offloadrt::hip;
using gpu::CaptureEnd;

static std::string getTarget(int device) {
  Properties properties = {};
  driver().check(driver().deviceProperties(&properties, device),
                 "query the device");
  return properties.getTarget();
}

/// A code object runs on its own architecture alone.
static std::vector<Image> findUsable(const abi::Module &module,
                                     std::string_view target) {
  for (const Image &image : readImages(module))
    if (image.arch == target)
      return {image};
  return {};
}

namespace {

class HipModules final : public gpu::Modules {
public:
  HipModules(const std::string &target, int maxSharedBytes)
      : Modules(hip::driver(), target, maxSharedBytes, /*keepsImages=*/true),
        target(target) {}

private:
  std::vector<Image> findImages(const abi::Module &module) const override {
    return findUsable(module, target);
  }

  std::string target;
};

class HipStream final : public gpu::GpuStream {
public:
  using GpuStream::GpuStream;

private:
  void submit(const abi::Call &call, gpu::Modules::Function function,
              uint64_t *words, bool /*mayHold*/) override {
    const abi::Geometry &geometry = getGeometry(call, words);
    const uint64_t *grid = geometry.grid, *block = geometry.block;
    // The hardware is given a count of threads, and not of blocks.
    if (grid[0] * block[0] > UINT32_MAX)
      fail(OffloadErrorInvalid, "the launch needs ", grid[0] * block[0],
           " threads along x, but an AMD GPU has at most ", UINT32_MAX);
    size_t bytes = call.numWords * sizeof(uint64_t);
    uintptr_t extra[] = {bufferPointer, uintptr_t(words), bufferSize,
                         uintptr_t(&bytes), extraEnd};
    driver.check(hip::driver().launch(function.handle, grid[0], grid[1],
                                      grid[2], block[0], block[1], block[2],
                                      geometry.sharedBytes, stream, nullptr,
                                      reinterpret_cast<void **>(extra)),
                 "launch the kernel");
  }
};

class HipBackend final : public gpu::GpuBackend {
public:
  using GpuBackend::GpuBackend;

  double getPeakBandwidth() const override {
    return getBandwidth(MemoryKilohertz, MemoryBusBits);
  }

  std::optional<StreamName> identify(void *stream) override {
    // Older versions know the default stream only as null.
    if (uintptr_t(stream) <= gpu::legacyStream)
      return StreamName{nullptr, 0, false};
    if (std::optional<uint64_t> capture = shared.driver.findCapture(stream))
      return StreamName{stream, *capture, true};
    // HIP does not number its streams.
    if (uintptr_t(stream) != gpu::threadStream)
      return StreamName{stream, 0, false, /*mayBeReused=*/true};
    static std::atomic<uint64_t> numThreads = 0;
    static thread_local uint64_t thread = ++numThreads;
    return StreamName{stream, thread, false};
  }

private:
  std::unique_ptr<Stream> wrap(Handle stream, gpu::Owned owned,
                               CaptureEnd capture) override {
    return std::make_unique<HipStream>(shared, stream, std::move(owned),
                                       std::move(capture));
  }

  /// In ROCm 6 an executable graph does not hold the user objects of the graph
  /// that it was made from. Nothing else says when it is gone, so it never is.
  CaptureEnd watchCapture(Handle /*stream*/) override {
    return std::make_shared<std::atomic<bool>>(false);
  }
};

class HipKind final : public gpu::GpuKind {
public:
  /// No card has run it, so it ranks below the CPU.
  HipKind() : GpuKind("hip", /*priority=*/10, /*dlpackType=*/10) {}

  bool recognizes(const Image &image) const override {
    return image.triple.rfind("amdgcn", 0) == 0;
  }

  bool canRun(const abi::Module &module, int index) const override {
    return !findUsable(module, getTarget(driver().getDevice(index))).empty();
  }

  std::unique_ptr<Backend> open(int index) const override {
    int device = driver().getDevice(index);
    std::string target = getTarget(device);
    auto modules = std::make_unique<HipModules>(
        target, driver().getAttribute(device, MaxSharedBytes));
    return std::make_unique<HipBackend>(
        driver(), device, Driver::toContext(device), std::move(modules),
        driver().getAttribute(device, MaxPitch));
  }

private:
  const gpu::Driver &getDriver() const override { return driver(); }
};

} // namespace

void hip::describeDevices(DeviceKinds &kinds) {
  kinds.push_back(std::make_unique<HipKind>());
}
