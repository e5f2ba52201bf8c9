//===- GpuBackend.cpp - What the back ends of GPUs share ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Gpu/GpuBackend.h"

#include "Runtime/Core/Error.h"

#include <cstring>

using namespace offloadrt;
using namespace offloadrt::gpu;

/// With more modules than this waiting to be unloaded, we wait for the device.
constexpr size_t maxLeavingModules = 256;

GpuBackend::GpuBackend(const Driver &driver, int device, Handle context,
                       std::unique_ptr<Modules> modules, int maxPitch)
    : shared{driver, context, std::move(modules), maxPitch}, driver(driver),
      device(device) {
  driver.check(driver.deviceMemory(&memorySize, device), "query the device");
}

/// The memory moves data on both edges of its clock.
double GpuBackend::getBandwidth(int clockAttribute, int busAttribute) const {
  return 2e3 * driver.getAttribute(device, clockAttribute) *
         driver.getAttribute(device, busAttribute) / 8;
}

char *GpuBackend::allocate(int64_t bytes) {
  char *memory = nullptr;
  Result result = driver.allocate(&memory, bytes);
  if (result == outOfMemory)
    return nullptr;
  driver.check(result, "allocate device memory");
  return memory;
}

void GpuBackend::deallocate(char *memory) {
  driver.check(driver.deallocate(memory), "free device memory");
}

char *GpuBackend::allocatePinned(size_t bytes) {
  char *memory = nullptr;
  Result result = driver.allocatePinned(&memory, bytes, portableMemory);
  if (result == outOfMemory)
    return nullptr;
  driver.check(result, "allocate pinned memory");
  return memory;
}

void GpuBackend::deallocatePinned(void *memory) {
  driver.check(driver.deallocatePinned(memory), "free pinned memory");
}

void GpuBackend::upload(char *to, const char *from, int64_t bytes) {
  driver.check(driver.copyToDevice(to, from, bytes, side.get()),
               "copy to the device");
  driver.check(driver.waitStream(side.get()), "copy to the device");
}

void GpuBackend::waitForSide(Result added) {
  driver.check(added, "reach the state of a launch");
  driver.check(driver.waitStream(side.get()), "reach the state of a launch");
}

void GpuBackend::clearState(char *state) {
  waitForSide(driver.fill(state, 0, sizeof(abi::State), side.get()));
}

void GpuBackend::readState(abi::State &into, const char *state) {
  std::lock_guard lock(recordMutex);
  if (!record)
    record = driver.makePinned(sizeof into);
  waitForSide(
      driver.copyFromDevice(record.get(), state, sizeof into, side.get()));
  std::memcpy(&into, record.get(), sizeof into);
}

std::unique_ptr<Stream> GpuBackend::createStream() {
  side = driver.makeStream(/*orderedWithDefault=*/false);
  Owned owned = driver.makeStream(/*orderedWithDefault=*/true);
  Handle stream = owned.get();
  return wrap(stream, std::move(owned), nullptr);
}

std::unique_ptr<Stream> GpuBackend::borrow(const StreamName &name) {
  return wrap(name.handle, nullptr,
              name.captures ? watchCapture(name.handle) : nullptr);
}

uint32_t GpuBackend::findImage(const abi::Module &module) {
  if (std::optional<uint32_t> image = shared.modules->findLoadedImage(module))
    return *image;
  Use use(*this);
  return shared.modules->loadImage(module);
}

void GpuBackend::unload(const abi::Module &module) {
  if (shared.modules->unload(module) > maxLeavingModules)
    waitForAll();
}

void GpuBackend::enter(Use &use) {
  driver.check(driver.getContext(use.context), "select the device");
  // We allocate and wait while the caller, or another thread, may capture.
  use.mode = relaxedCapture;
  driver.check(driver.exchangeCaptureMode(&use.mode), "select the device");
  if (use.context == shared.context)
    return;
  if (Result result = driver.setContext(shared.context)) {
    driver.exchangeCaptureMode(&use.mode);
    driver.failWith(result, "select the device");
  }
}

void GpuBackend::leave(Use &use) noexcept {
  Result result = driver.exchangeCaptureMode(&use.mode);
  if (use.context && use.context != shared.context)
    if (Result restored = driver.setContext(use.context))
      result = restored;
  if (result && !std::uncaught_exceptions())
    guard("offload",
          [&] { driver.check(result, "restore the caller's device"); });
}

int GpuKind::count(std::string &whyNone) const {
  const Driver &driver = getDriver();
  if (!driver.problem.empty()) {
    whyNone = driver.problem;
    return 0;
  }
  int found = 0;
  driver.check(driver.deviceCount(&found), "count the devices");
  if (found == 0)
    whyNone = "the GPU's driver finds no device";
  return found;
}
