//===- CudaBackend.cpp - An NVIDIA GPU, through its driver ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/DeviceKind.h"
#include "Runtime/Core/Error.h"
#include "Runtime/Cuda/CudaStream.h"

#include <cstring>

using namespace offloadrt;
using namespace offloadrt::cuda;

/// With more modules than this waiting to be unloaded, we wait for the device.
constexpr size_t maxLeavingModules = 256;

static int getDevice(int index) {
  int device = 0;
  check(driver().deviceGet(&device, index), "open the device");
  return device;
}

static int getAttribute(int device, Attribute attribute) {
  int value = 0;
  check(driver().deviceAttribute(&value, attribute, device),
        "query the device");
  return value;
}

/// 90 for sm_90.
static int getCapability(int device) {
  return 10 * getAttribute(device, ComputeMajor) +
         getAttribute(device, ComputeMinor);
}

/// The primary context is the one that CUDA's own runtime and libraries use.
static Handle retainContext(int device) {
  Handle context = nullptr;
  check(driver().retainContext(&context, device), "open the device");
  return context;
}

namespace {

class CudaBackend final : public Backend {
public:
  explicit CudaBackend(int device)
      : device(device), shared(retainContext(device), getCapability(device),
                               getAttribute(device, MaxSharedBytes),
                               getAttribute(device, MaxPitch)) {
    check(driver().deviceMemory(&memorySize, device), "query the device");
  }

  int64_t getMemorySize() const override { return int64_t(memorySize); }

  /// The memory moves data on both edges of its clock.
  double getPeakBandwidth() const override {
    return 2e3 * getAttribute(device, MemoryKilohertz) *
           getAttribute(device, MemoryBusBits) / 8;
  }

  char *allocate(int64_t bytes) override {
    char *memory = nullptr;
    Result result = driver().allocate(&memory, bytes);
    if (result == outOfMemory)
      return nullptr;
    check(result, "allocate device memory");
    return memory;
  }

  void deallocate(char *memory) override {
    check(driver().deallocate(memory), "free device memory");
  }

  char *allocatePinned(size_t bytes) override {
    constexpr unsigned portable = 1;
    char *memory = nullptr;
    Result result = driver().allocatePinned(&memory, bytes, portable);
    if (result == outOfMemory)
      return nullptr;
    check(result, "allocate pinned memory");
    return memory;
  }

  void deallocatePinned(void *memory) override {
    check(driver().deallocatePinned(memory), "free pinned memory");
  }

  void clearState(char *state) override {
    useSideStream([&](Handle side) {
      return driver().fill(state, 0, sizeof(abi::State), side);
    });
  }

  void readState(abi::State &into, const char *state) override {
    std::lock_guard lock(recordMutex);
    if (!record)
      record = cuda::allocatePinned(sizeof into);
    useSideStream([&](Handle side) {
      return driver().copyFromDevice(record.get(), state, sizeof into, side);
    });
    std::memcpy(&into, record.get(), sizeof into);
  }

  std::unique_ptr<Stream> createStream() override {
    side = cuda::createStream(/*orderedWithDefault=*/false);
    return createOwnStream(shared);
  }
  std::optional<StreamName> identify(void *handle) override {
    return identifyStream(handle);
  }
  std::unique_ptr<Stream> borrow(const StreamName &name) override {
    return borrowStream(shared, name);
  }

  void waitForAll() override {
    shared.modules.unloadAfter(
        [] { check(driver().waitContext(), "wait for the device"); });
  }

  uint32_t findImage(const abi::Module &module) override {
    if (std::optional<uint32_t> image = shared.modules.findLoadedImage(module))
      return *image;
    Use use(*this);
    return shared.modules.loadImage(module);
  }

  void unload(const abi::Module &module) override {
    if (shared.modules.unload(module) > maxLeavingModules)
      waitForAll();
  }

private:
  void enter(Use &use) override {
    check(driver().getContext(&use.context), "select the device");
    // We allocate and wait while the caller, or another thread, may capture.
    use.mode = relaxedCapture;
    check(driver().exchangeCaptureMode(&use.mode), "select the device");
    if (use.context == shared.context)
      return;
    if (Result result = driver().setContext(shared.context)) {
      driver().exchangeCaptureMode(&use.mode);
      failWith(result, "select the device");
    }
  }

  void leave(Use &use) noexcept override {
    Result result = driver().exchangeCaptureMode(&use.mode);
    if (use.context && use.context != shared.context)
      if (Result restored = driver().setContext(use.context))
        result = restored;
    if (result && !std::uncaught_exceptions())
      guard("offload", [&] { check(result, "restore the caller's device"); });
  }

  template <typename Add>
  void useSideStream(Add add) {
    check(add(side.get()), "reach the state of a launch");
    check(driver().waitStream(side.get()), "reach the state of a launch");
  }

  int device;
  Shared shared;
  size_t memorySize = 0;
  /// It follows no other stream.
  OwnedStream side;
  std::mutex recordMutex;
  PinnedMemory record;
};

class CudaKind final : public DeviceKind {
public:
  CudaKind()
      : DeviceKind({"cuda", "the GPU", /*priority=*/100, /*isNumbered=*/true,
                    /*pinsMemory=*/true, /*dlpackType=*/2}) {}

  /// Every cubin comes with its PTX.
  bool recognizes(const Image &image) const override { return isPtx(image); }

  int count(std::string &whyNone) const override {
    if (!driver().problem.empty()) {
      whyNone = driver().problem;
      return 0;
    }
    int found = 0;
    check(driver().deviceCount(&found), "count the devices");
    if (found == 0)
      whyNone = "the CUDA driver finds no device";
    return found;
  }

  bool isBroken() const override { return driver().isBroken; }

  bool canRun(const abi::Module &module, int index) const override {
    return hasImage(module, getCapability(getDevice(index)));
  }

  std::unique_ptr<Backend> open(int index) const override {
    return std::make_unique<CudaBackend>(getDevice(index));
  }
};

} // namespace

void cuda::describeDevices(DeviceKinds &kinds) {
  kinds.push_back(std::make_unique<CudaKind>());
}
