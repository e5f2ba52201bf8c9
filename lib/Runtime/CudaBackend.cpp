//===- CudaBackend.cpp - The cuda device ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Backend.h"
#include "Runtime/CudaQueue.h"
#include "Runtime/CudaStaging.h"
#include "Runtime/Error.h"
#include "Runtime/Images.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

using namespace offloadrt;
using namespace offloadrt::cuda;

/// Below this, waking the staging threads costs more than they save.
constexpr int64_t minStagedBytes = 4 << 20;

/// Up to this, a copy back through a buffer of ours costs less than the
/// driver's own.
constexpr int64_t maxBouncedBytes = 256 << 10;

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

static int getCapability(const Image &image) {
  return std::atoi(std::string(image.arch.substr(3)).c_str());
}

/// The images that the device can run, best first.
static std::vector<Image> findImages(const abi::Module &module,
                                     int capability) {
  std::vector<Image> usable;
  for (const Image &image : readImages(module)) {
    if (image.arch.rfind("sm_", 0) != 0)
      continue;
    int needed = getCapability(image);
    bool forward = image.kind == Image::Ptx && image.arch.back() != 'f';
    if (image.arch.back() == 'a'
            ? needed == capability
            : needed <= capability &&
                  (forward || needed / 10 == capability / 10))
      usable.push_back(image);
  }
  std::sort(usable.begin(), usable.end(), [](const Image &a, const Image &b) {
    return std::pair(getCapability(a), a.kind != Image::Ptx) >
           std::pair(getCapability(b), b.kind != Image::Ptx);
  });
  return usable;
}

static bool isPinned(const void *host) {
  int memoryTypeAttribute = 2;
  unsigned type = 0;
  void *results[] = {&type};
  check(driver().pointerAttributes(1, &memoryTypeAttribute, results, host),
        "query a pointer");
  return type != 0;
}

namespace {

class CudaBackend final : public Backend {
public:
  explicit CudaBackend(int index) : device(getDevice(index)) {
    // The primary context is the one that CUDA's own runtime and libraries use.
    check(driver().retainContext(&context, device), "open the device");
    capability = getCapability(device);
    maxPitch = getAttribute(device, MaxPitch);
    check(driver().deviceMemory(&memorySize, device), "query the device");
    enter();
    stream = createStream(/*orderedWithDefault=*/true);
    uploadStream = createStream(/*orderedWithDefault=*/false);
    handover = createEvent();
    queue = std::make_unique<Queue>(stream);
    leave();
  }

  void enter() override {
    check(driver().getContext(&callerContext), "select the device");
    if (callerContext != context)
      check(driver().setContext(context), "select the device");
  }

  void leave() override {
    if (callerContext && callerContext != context)
      check(driver().setContext(callerContext), "restore the caller's device");
  }

  int64_t getMemorySize() const override { return int64_t(memorySize); }

  char *allocate(int64_t bytes) override {
    char *memory = nullptr;
    Result result = driver().allocate(&memory, bytes);
    if (result == outOfMemory)
      return nullptr;
    check(result, "allocate device memory");
    return memory;
  }

  void deallocate(char *memory) override {
    wait();
    check(driver().deallocate(memory), "free device memory");
  }

  void copyToDevice(const Copy &copy, bool unused) override {
    flush();
    Handle on = unused && busy ? uploadStream : stream;
    bool pinned = isPinned(copy.host);
    if (copy.width >= minStagedBytes && !pinned)
      for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
        getStaging().toDevice(copy.device + at, copy.host + at, copy.width, on);
    else
      copyDirectly(copy, /*toDevice=*/true, on);
    // The driver has read pageable memory by now, but not pinned memory.
    if (pinned) {
      check(driver().waitStream(on), "copy to the device");
    } else if (on != stream) {
      order(on, stream);
    }
  }

  void copyFromDevice(const Copy &copy) override {
    flush();
    if (copy.rows == 1 && copy.width <= maxBouncedBytes) {
      if (!bounce)
        check(driver().allocatePinned(&bounce, maxBouncedBytes, 0),
              "allocate a staging buffer");
      copyDirectly({bounce, copy.device, copy.width, 1, copy.width},
                   /*toDevice=*/false, stream);
      wait();
      std::memcpy(copy.host, bounce, copy.width);
      return;
    }
    if (copy.width >= minStagedBytes && !isPinned(copy.host))
      for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
        getStaging().fromDevice(copy.host + at, copy.device + at, copy.width,
                                stream);
    else
      copyDirectly(copy, /*toDevice=*/false, stream);
    wait();
  }

  void copyWithinDevice(char *to, const char *from, int64_t bytes) override {
    flush();
    check(driver().copyWithin(to, from, bytes, stream), "copy on the device");
  }

  void launch(const abi::Call &call, uint64_t *words, bool mayHold) override {
    if (call.module != lastModule) {
      lastLoaded = &load(*call.module);
      lastModule = call.module;
    }
    Kernel &kernel = lastLoaded->kernels[call.kernel];
    if (!kernel.function)
      check(driver().getFunction(&kernel.function, lastLoaded->handle,
                                 call.module->kernelSymbols[call.kernel]),
            "find the kernel");
    reserveSharedBytes(kernel, getGeometry(call, words).sharedBytes);
    bool early =
        lastLoaded->waitsByItself && call.flags & abi::Call::StartsEarly;
    queue->launch(kernel.function, early, words, call.numWords, mayHold);
    busy = true;
  }

  void flush() override { queue->flush(); }

  void wait() override {
    flush();
    check(driver().waitStream(stream), "wait for the device");
    busy = false;
  }

  void unload(const abi::Module &module) override {
    auto found = modules.find(&module);
    if (found == modules.end())
      return;
    Handle handle = found->second.handle;
    modules.erase(found);
    lastModule = nullptr;
    queue->dropGraphs();
    check(driver().unloadModule(handle), "unload the GPU image");
  }

  void *shareQueue() override {
    flush();
    busy = true;
    return stream;
  }

  void runAfter(void *other) override { order(other, stream); }
  void runBefore(void *other) override { order(stream, other); }

private:
  void order(Handle first, Handle second) {
    // Ours is ordered with the default stream already.
    constexpr uintptr_t legacyStream = 1;
    if (uintptr_t(first) == legacyStream || uintptr_t(second) == legacyStream)
      return;
    flush();
    check(driver().recordEvent(handover, first), "order two streams");
    check(driver().streamAfterEvent(second, handover, 0), "order two streams");
  }

  struct Kernel {
    Handle function = nullptr;
    uint64_t sharedBytes = 0;
  };
  struct Loaded {
    Handle handle;
    /// Only code for sm_90 and later can wait for its predecessor by itself.
    bool waitsByItself;
    std::vector<Kernel> kernels;
  };

  Loaded &load(const abi::Module &module) {
    if (auto found = modules.find(&module); found != modules.end())
      return found->second;
    Result result = 0;
    // A driver older than ptxas refuses the cubin, but may accept the PTX.
    for (const Image &image : findImages(module, capability)) {
      Handle handle = nullptr;
      result = driver().loadModule(&handle, std::string(image.bytes).c_str());
      if (result == 0)
        return modules[&module] = {handle, getCapability(image) >= 90,
                                   std::vector<Kernel>(module.numKernels)};
    }
    check(result, "load the GPU image");
    fail(OffloadErrorDevice, "the program has no image for this GPU; it has: ",
         listArchitectures(module), ". Add 'sm_", capability, "' to --target");
  }

  void reserveSharedBytes(Kernel &kernel, uint64_t bytes) const {
    if (bytes <= kernel.sharedBytes)
      return;
    constexpr int maxDynamicSharedBytes = 8;
    uint64_t limit = getAttribute(device, MaxSharedBytes);
    if (bytes > limit ||
        driver().setFunctionAttribute(kernel.function, maxDynamicSharedBytes,
                                      int(bytes)))
      fail(OffloadErrorInvalid, "cannot give a block ", bytes,
           " bytes of dynamic shared memory: the device's limit, with "
           "workgroup buffers, is ",
           limit);
    kernel.sharedBytes = bytes;
  }

  void copyDirectly(const Copy &copy, bool toDevice, Handle on) const {
    const char *action =
        toDevice ? "copy to the device" : "copy from the device";
    if (copy.rows > 1 && copy.pitch <= maxPitch) {
      using Side = Memcpy2D::Side;
      auto pitch = size_t(copy.pitch);
      Side host{0, 0, Side::Host, copy.host, nullptr, nullptr, pitch};
      Side remote{0, 0, Side::Device, nullptr, copy.device, nullptr, pitch};
      Memcpy2D rows{toDevice ? host : remote, toDevice ? remote : host,
                    size_t(copy.width), size_t(copy.rows)};
      return check(driver().copyRows(&rows, on), action);
    }
    for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch) {
      char *host = copy.host + at, *remote = copy.device + at;
      check(toDevice ? driver().copyToDevice(remote, host, copy.width, on)
                     : driver().copyFromDevice(host, remote, copy.width, on),
            action);
    }
  }

  Staging &getStaging() {
    if (!staging)
      staging = new Staging(context);
    return *staging;
  }

  int device, capability, maxPitch;
  size_t memorySize = 0;
  Handle context = nullptr, callerContext = nullptr;
  Handle stream, uploadStream, handover;
  /// Whether kernels may be running.
  bool busy = false;
  char *bounce = nullptr;
  std::unique_ptr<Queue> queue;
  Staging *staging = nullptr;
  std::unordered_map<const abi::Module *, Loaded> modules;
  const abi::Module *lastModule = nullptr;
  Loaded *lastLoaded = nullptr;
};

} // namespace

std::unique_ptr<Backend> offloadrt::createCudaBackend(int index) {
  return std::make_unique<CudaBackend>(index);
}

bool offloadrt::cudaCanRun(const abi::Module &module, int index) {
  return !findImages(module, getCapability(getDevice(index))).empty();
}

int offloadrt::countCudaDevices(std::string &whyNone) {
  whyNone = driver().problem;
  int count = 0;
  if (whyNone.empty())
    check(driver().deviceCount(&count), "count the devices");
  if (whyNone.empty() && count == 0)
    whyNone = "the CUDA driver finds no device";
  return count;
}
