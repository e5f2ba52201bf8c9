//===- CudaDriver.cpp - The CUDA driver, opened at run time ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Cuda/CudaDriver.h"

#include "Runtime/Core/Error.h"

#include <dlfcn.h>

using namespace offloadrt;
using namespace offloadrt::cuda;

static std::string describe(const Driver &driver, Result result) {
  const char *text = nullptr;
  if (driver.errorString(result, &text) != 0 || !text)
    text = "unknown error";
  return concat(text, " (CUDA error ", result, ")");
}

static std::string open(Driver &driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return "the CUDA driver, libcuda.so.1, was not found";
  driver.isBroken = true;
#define OFFLOAD_LOAD(member, symbol, ...)                                      \
  driver.member =                                                              \
      reinterpret_cast<decltype(driver.member)>(dlsym(library, #symbol));      \
  if (!driver.member)                                                          \
    return "the CUDA driver is too old: it lacks " #symbol;
  OFFLOAD_CUDA_FUNCTIONS(OFFLOAD_LOAD)
#undef OFFLOAD_LOAD
  // A toolkit has a stub of the driver, to link against.
  constexpr Result isStub = 34, noDevice = 100;
  Result result = driver.init(0);
  driver.isBroken = result && result != noDevice && result != isStub;
  if (result)
    return "the CUDA driver cannot start: " + describe(driver, result);
  int version = 0;
  driver.startsEarlyInGraphs = !driver.version(&version) && version >= 12030;
  return "";
}

const Driver &cuda::driver() {
  static const Driver *instance = [] {
    auto *driver = new Driver();
    driver->problem = open(*driver);
    return driver;
  }();
  return *instance;
}

void cuda::failWith(Result result, const char *action) {
  // These come from a kernel, and surface in whichever call follows it.
  constexpr Result illegalAddress = 700, launchTimeout = 702, assertion = 710,
                   stackError = 714, launchFailed = 719;
  if (result == illegalAddress || result == launchTimeout ||
      result == assertion || (result >= stackError && result <= launchFailed))
    fail(OffloadErrorFault, describe(driver(), result));
  fail(result == outOfMemory ? OffloadErrorMemory : OffloadErrorDevice,
       "cannot ", action, ": ", describe(driver(), result));
}

OwnedStream cuda::createStream(bool orderedWithDefault) {
  Handle stream = nullptr;
  check(driver().createStream(&stream, orderedWithDefault ? 0 : 1),
        "create a stream");
  return OwnedStream(stream);
}

OwnedEvent cuda::createEvent(bool isTimed) {
  constexpr unsigned noTiming = 2;
  Handle event = nullptr;
  check(driver().createEvent(&event, isTimed ? 0 : noTiming),
        "create an event");
  return OwnedEvent(event);
}

bool cuda::hasHappened(const OwnedEvent &event) {
  constexpr Result notReady = 600;
  Result result = driver().queryEvent(event.get());
  if (result != notReady)
    check(result, "query the device");
  return !result;
}

PinnedMemory cuda::allocatePinned(size_t bytes) {
  char *memory = nullptr;
  check(driver().allocatePinned(&memory, bytes, 0),
        "allocate a staging buffer");
  return PinnedMemory(memory);
}
