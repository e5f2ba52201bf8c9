//===- CudaDriver.cpp - The CUDA driver, opened at run time ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Cuda/CudaDriver.h"

#include "Runtime/Core/Error.h"

using namespace offloadrt;
using namespace offloadrt::cuda;

std::string Driver::describe(Result result) const {
  const char *text = nullptr;
  if (errorString(result, &text) != 0 || !text)
    text = "unknown error";
  return concat(text, " (CUDA error ", result, ")");
}

bool Driver::isFault(Result result) const {
  constexpr Result stackError = 714;
  return gpu::Driver::isFault(result) ||
         (result >= stackError && result <= gpu::launchFailed);
}

Result Driver::copyRows(const Copy &copy, bool toDevice, Handle stream) const {
  using Side = Memcpy2D::Side;
  auto pitch = size_t(copy.pitch);
  Side host{0, 0, Side::Host, copy.host, nullptr, nullptr, pitch};
  Side remote{0, 0, Side::Device, nullptr, copy.device, nullptr, pitch};
  Memcpy2D rows{toDevice ? host : remote, toDevice ? remote : host,
                size_t(copy.width), size_t(copy.rows)};
  return copy2D(&rows, stream);
}

bool Driver::isPinned(const void *host) const {
  int memoryTypeAttribute = 2;
  unsigned type = 0;
  void *results[] = {&type};
  check(pointerAttributes(1, &memoryTypeAttribute, results, host),
        "query a pointer");
  return type != 0;
}

static std::string open(Driver &driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return "the CUDA driver, libcuda.so.1, was not found";
  driver.isBroken = true;
#define OFFLOAD_LOAD(member, symbol)                                           \
  if (!gpu::bind(driver.member, library, #symbol))                             \
    return "the CUDA driver is too old: it lacks " #symbol;
#define OFFLOAD_LOAD_OWN(member, symbol, ...) OFFLOAD_LOAD(member, symbol)
  OFFLOAD_CUDA_COMMON_FUNCTIONS(OFFLOAD_LOAD)
  OFFLOAD_CUDA_FUNCTIONS(OFFLOAD_LOAD_OWN)
#undef OFFLOAD_LOAD_OWN
#undef OFFLOAD_LOAD
  // A toolkit has a stub of the driver, to link against.
  constexpr Result isStub = 34, noDevice = 100;
  Result result = driver.init(0);
  driver.isBroken = result && result != noDevice && result != isStub;
  if (result)
    return "the CUDA driver cannot start: " + driver.describe(result);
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
