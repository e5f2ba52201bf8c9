//===- CudaModules.cpp - The kernels that a GPU has loaded ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Cuda/CudaModules.h"

#include "Runtime/Core/Error.h"

#include <algorithm>

using namespace offloadrt;
using namespace offloadrt::cuda;

bool cuda::isPtx(const Image &image) {
  constexpr unsigned ptxKind = 5;
  return image.kind == ptxKind;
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
    bool forward = isPtx(image) && image.arch.back() != 'f';
    if (image.arch.back() == 'a'
            ? needed == capability
            : needed <= capability &&
                  (forward || needed / 10 == capability / 10))
      usable.push_back(image);
  }
  std::sort(usable.begin(), usable.end(), [](const Image &a, const Image &b) {
    return std::pair(getCapability(a), !isPtx(a)) >
           std::pair(getCapability(b), !isPtx(b));
  });
  return usable;
}

bool cuda::hasImage(const abi::Module &module, int capability) {
  return !findImages(module, capability).empty();
}

Modules::Loaded &Modules::load(const abi::Module &module) {
  if (auto found = modules.find(&module); found != modules.end())
    return found->second;
  Result result = 0;
  // A driver older than ptxas refuses the cubin, but may accept the PTX.
  for (const Image &image : findImages(module, capability)) {
    Handle handle = nullptr;
    result = driver().loadModule(&handle, std::string(image.bytes).c_str());
    if (result == 0)
      return modules[&module] = {handle, image.index,
                                 getCapability(image) >= 90,
                                 std::vector<Kernel>(module.numKernels)};
  }
  check(result, "load the GPU image");
  fail(OffloadErrorDevice, "the program has no image for this GPU; it has: ",
       listArchitectures(module), ". Add 'sm_", capability, "' to --target");
}

std::optional<uint32_t> Modules::findLoadedImage(const abi::Module &module) {
  std::lock_guard lock(mutex);
  auto found = modules.find(&module);
  if (found == modules.end())
    return std::nullopt;
  return found->second.image;
}

uint32_t Modules::loadImage(const abi::Module &module) {
  std::lock_guard lock(mutex);
  return load(module).image;
}

bool Modules::Loaded::isInGraph() {
  captures.erase(
      std::remove_if(captures.begin(), captures.end(),
                     [](const CaptureEnd &end) { return end->load(); }),
      captures.end());
  return !captures.empty();
}

Modules::Function Modules::find(const abi::Call &call, uint64_t sharedBytes,
                                bool isLent, const CaptureEnd &capture) {
  std::lock_guard lock(mutex);
  Loaded &loaded = load(*call.module);
  loaded.isLent |= isLent;
  if (capture && !(loaded.isInGraph() && loaded.captures.back() == capture))
    loaded.captures.push_back(capture);
  Kernel &kernel = loaded.kernels[call.kernel];
  if (!kernel.function)
    check(driver().getFunction(&kernel.function, loaded.handle,
                               call.module->kernelSymbols[call.kernel]),
          "find the kernel");
  if (sharedBytes > kernel.sharedBytes) {
    constexpr int maxDynamicSharedBytes = 8;
    if (sharedBytes > uint64_t(maxSharedBytes) ||
        driver().setFunctionAttribute(kernel.function, maxDynamicSharedBytes,
                                      int(sharedBytes)))
      fail(OffloadErrorInvalid, "cannot give a block ", sharedBytes,
           " bytes of dynamic shared memory: the device's limit, with "
           "workgroup buffers, is ",
           maxSharedBytes);
    kernel.sharedBytes = sharedBytes;
  }
  return {kernel.function, loaded.waitsByItself};
}

size_t Modules::unload(const abi::Module &module) {
  std::lock_guard lock(mutex);
  if (auto entry = modules.extract(&module)) {
    if (entry.mapped().isLent)
      leaving.push_back(std::move(entry.mapped()));
    else
      check(driver().unloadModule(entry.mapped().handle),
            "unload the GPU image");
  }
  return std::count_if(leaving.begin(), leaving.end(),
                       [](Loaded &loaded) { return !loaded.isInGraph(); });
}

void Modules::unloadAfter(void (*wait)()) {
  // What leaves during the wait may have been launched after it began.
  std::list<Loaded> left;
  std::unique_lock lock(mutex);
  left.swap(leaving);
  lock.unlock();
  auto keepRest = [&] {
    lock.lock();
    leaving.splice(leaving.end(), left);
  };
  try {
    wait();
    left.remove_if([](Loaded &loaded) {
      return !loaded.isInGraph() && !driver().unloadModule(loaded.handle);
    });
  } catch (const Error &) {
    keepRest();
    throw;
  }
  keepRest();
}
