//===- GpuModules.cpp - The kernels that a GPU has loaded -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Gpu/GpuModules.h"

#include "Runtime/Core/Error.h"

#include <algorithm>

using namespace offloadrt;
using namespace offloadrt::gpu;

Modules::Loaded &Modules::load(const abi::Module &module) {
  if (auto found = modules.find(&module); found != modules.end())
    return found->second;
  Result result = 0;
  // An old driver may refuse machine code, and accept what it can assemble.
  for (const Image &image : findImages(module)) {
    Handle handle = nullptr;
    auto bytes = std::make_unique<const std::string>(image.bytes);
    result = driver.loadModule(&handle, bytes->c_str());
    if (result == 0)
      return modules[&module] = {handle, image.index, waitsByItself(image),
                                 std::vector<Kernel>(module.numKernels),
                                 keepsImages ? std::move(bytes) : nullptr};
  }
  driver.check(result, "load the GPU image");
  fail(OffloadErrorDevice, "the program has no image for this GPU; it has: ",
       listArchitectures(module), ". Add '", arch, "' to --target");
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
    driver.check(driver.getFunction(&kernel.function, loaded.handle,
                                    call.module->kernelSymbols[call.kernel]),
                 "find the kernel");
  if (sharedBytes > kernel.sharedBytes) {
    if (sharedBytes > uint64_t(maxSharedBytes) ||
        allowSharedBytes(kernel.function, int(sharedBytes)))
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
      driver.check(driver.unloadModule(entry.mapped().handle),
                   "unload the GPU image");
  }
  return std::count_if(leaving.begin(), leaving.end(),
                       [](Loaded &loaded) { return !loaded.isInGraph(); });
}

void Modules::waitAndUnload() {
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
    driver.check(driver.waitContext(), "wait for the device");
    left.remove_if([&](Loaded &loaded) {
      return !loaded.isInGraph() && !driver.unloadModule(loaded.handle);
    });
  } catch (const Error &) {
    keepRest();
    throw;
  }
  keepRest();
}
