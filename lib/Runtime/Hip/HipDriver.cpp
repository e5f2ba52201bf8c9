//===- HipDriver.cpp - AMD's HIP library, opened at run time --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Hip/HipDriver.h"

#include "Runtime/Core/Error.h"

using namespace offloadrt;
using namespace offloadrt::hip;

Result Driver::getContext(Handle &context) const {
  int device = 0;
  Result result = getCurrent(&device);
  context = toContext(device);
  return result;
}

Result Driver::setContext(Handle context) const {
  return setCurrent(int(intptr_t(context) - 1));
}

Result Driver::copyRows(const Copy &copy, bool toDevice, Handle stream) const {
  Result result =
      copy2D(toDevice ? copy.device : copy.host, copy.pitch,
             toDevice ? copy.host : copy.device, copy.pitch, copy.width,
             copy.rows, toDevice ? hostToDevice : deviceToHost, stream);
  // HIP does not promise to have read pageable rows by now.
  return result || !toDevice ? result : waitStream(stream);
}

bool Driver::isPinned(const void *host) const {
  // The numbers of the types of memory differ between versions.
  int attribute = devicePointerAttribute;
  void *mapped = nullptr, *results[] = {static_cast<void *>(&mapped)};
  check(pointerAttributes(1, &attribute, results, host), "query a pointer");
  return mapped;
}

std::string Driver::describe(Result result) const {
  const char *text = errorString(result);
  return concat(text ? text : "unknown error", " (HIP error ", result, ")");
}

static std::string open(Driver &driver) {
  void *library = openLibrary();
  if (!library)
    return "HIP's library, libamdhip64.so.6 or .7, was not found";
  driver.isBroken = true;
#define OFFLOAD_LOAD(member, symbol)                                           \
  if (!gpu::bind(driver.member, library, #symbol))                             \
    return "HIP's library lacks " #symbol;
  OFFLOAD_HIP_FUNCTIONS(OFFLOAD_LOAD)
#undef OFFLOAD_LOAD
  // Any first call starts it.
  int count = 0;
  Result result = driver.deviceCount(&count);
  driver.isBroken = result && result != noDevice && result != invalidDevice;
  if (driver.isBroken)
    return "HIP cannot start: " + driver.describe(result);
  return result ? "HIP finds no device" : "";
}

const Driver &hip::driver() {
  static const Driver *instance = [] {
    auto *driver = new Driver();
    driver->problem = open(*driver);
    return driver;
  }();
  return *instance;
}
