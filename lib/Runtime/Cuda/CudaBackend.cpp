//===- CudaBackend.cpp - An NVIDIA GPU, through its driver ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Error.h"
#include "Runtime/Cuda/CudaBatcher.h"
#include "Runtime/Gpu/GpuBackend.h"

#include <algorithm>

using namespace offloadrt;
using namespace offloadrt::cuda;
using gpu::CaptureEnd;

/// 90 for sm_90.
static int getCapability(int device) {
  return 10 * driver().getAttribute(device, ComputeMajor) +
         driver().getAttribute(device, ComputeMinor);
}

static bool isPtx(const Image &image) {
  constexpr unsigned ptxKind = 5;
  return image.kind == ptxKind;
}

static int getCapability(const Image &image) {
  return std::atoi(std::string(image.arch.substr(3)).c_str());
}

/// The images that the device can run, best first.
static std::vector<Image> findUsable(const abi::Module &module,
                                     int capability) {
  std::vector<Image> usable;
  for (const Image &image : readImages(module)) {
    if (image.arch.rfind("sm_", 0) != 0)
      continue;
    int needed = getCapability(image);
    bool forward = isPtx(image) && image.arch.back() != 'f';
    if (image.arch.back() == 'a'
            ? needed == capability
            : needed <= capability &&
                  (forward || needed / 10 == capability / 10))
      usable.push_back(image);
  }
  std::sort(usable.begin(), usable.end(), [](const Image &a, const Image &b) {
    // Code for one card alone may use more of it.
    return std::tuple(getCapability(a), !isPtx(a), a.arch.back() == 'a') >
           std::tuple(getCapability(b), !isPtx(b), b.arch.back() == 'a');
  });
  return usable;
}

namespace {

class CudaModules final : public gpu::Modules {
public:
  CudaModules(int capability, int maxSharedBytes)
      : Modules(cuda::driver(), concat("sm_", capability), maxSharedBytes,
                /*keepsImages=*/false),
        capability(capability) {}

private:
  std::vector<Image> findImages(const abi::Module &module) const override {
    return findUsable(module, capability);
  }
  bool waitsByItself(const Image &image) const override {
    return getCapability(image) >= 90;
  }
  Result allowSharedBytes(Handle function, int bytes) const override {
    constexpr int maxDynamicSharedBytes = 8;
    return cuda::driver().setFunctionAttribute(function, maxDynamicSharedBytes,
                                               bytes);
  }

  int capability;
};

class CudaStream final : public gpu::GpuStream {
public:
  using GpuStream::GpuStream;

  void flush() override { batcher.flush(); }
  void discard() override { batcher.discard(); }
  void forgetKernels() override { batcher.dropGraphs(); }

private:
  void submit(const abi::Call &call, gpu::Modules::Function function,
              uint64_t *words, bool mayHold) override {
    bool early = function.waitsByItself &&
                 call.flags & abi::Call::StartsEarly &&
                 (!capture || cuda::driver().startsEarlyInGraphs);
    batcher.launch(function.handle, early, words, call.numWords, mayHold);
  }

  Batcher batcher{stream};
};

class CudaBackend final : public gpu::GpuBackend {
public:
  using GpuBackend::GpuBackend;

  double getPeakBandwidth() const override {
    return getBandwidth(MemoryKilohertz, MemoryBusBits);
  }
  std::optional<StreamName> identify(void *stream) override;

private:
  std::unique_ptr<Stream> wrap(Handle stream, gpu::Owned owned,
                               CaptureEnd capture) override {
    return std::make_unique<CudaStream>(shared, stream, std::move(owned),
                                        std::move(capture));
  }
  CaptureEnd watchCapture(Handle stream) override;
};

class CudaKind final : public gpu::GpuKind {
public:
  CudaKind() : GpuKind("cuda", /*priority=*/100, /*dlpackType=*/2) {}

  /// Every cubin comes with its PTX.
  bool recognizes(const Image &image) const override { return isPtx(image); }

  bool canRun(const abi::Module &module, int index) const override {
    return !findUsable(module, getCapability(driver().getDevice(index)))
                .empty();
  }

  std::unique_ptr<Backend> open(int index) const override {
    int device = driver().getDevice(index);
    // The primary context is the one that CUDA's own runtime and libraries use.
    Handle context = nullptr;
    driver().check(driver().retainContext(&context, device), "open the device");
    int capability = getCapability(device);
    auto modules = std::make_unique<CudaModules>(
        capability, driver().getAttribute(device, MaxSharedBytes));
    return std::make_unique<CudaBackend>(
        driver(), device, context, std::move(modules),
        driver().getAttribute(device, MaxPitch));
  }

private:
  const gpu::Driver &getDriver() const override { return driver(); }
};

} // namespace

std::optional<StreamName> CudaBackend::identify(void *stream) {
  const Driver &api = cuda::driver();
  // It is never destroyed, and never captured.
  if (uintptr_t(stream) <= gpu::legacyStream)
    return StreamName{reinterpret_cast<Handle>(gpu::legacyStream), 0, false};
  if (std::optional<uint64_t> capture = api.findCapture(stream))
    return StreamName{stream, *capture, true};
  uint64_t id = 0;
  api.check(api.getStreamId(stream, &id), "query the caller's stream");
  return StreamName{stream, id, false};
}

/// Has the graph that the stream is recording say when it is gone.
CaptureEnd CudaBackend::watchCapture(Handle stream) {
  const Driver &api = cuda::driver();
  int status = 0;
  Handle graph = nullptr, object = nullptr;
  api.check(api.getCapture(stream, &status, nullptr, &graph, nullptr, nullptr),
            "query the caller's stream");
  auto end = std::make_shared<std::atomic<bool>>(false);
  auto held = std::make_unique<CaptureEnd>(end);
  constexpr unsigned noDestructorSync = 1, move = 1;
  api.check(api.createUserObject(
                &object, held.get(),
                [](void *data) {
                  **std::unique_ptr<CaptureEnd>(
                      static_cast<CaptureEnd *>(data)) = true;
                },
                1, noDestructorSync),
            "join the capture");
  (void)held.release(); // NOLINT(bugprone-unused-return-value)
  if (Result result = api.giveUserObject(graph, object, 1, move)) {
    api.releaseUserObject(object, 1);
    api.failWith(result, "join the capture");
  }
  return end;
}

void cuda::describeDevices(DeviceKinds &kinds) {
  kinds.push_back(std::make_unique<CudaKind>());
}
