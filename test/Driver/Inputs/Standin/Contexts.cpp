//===- Contexts.cpp - Devices and their primary contexts ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

#include <cstdio>
#include <cstdlib>

using namespace standin;

static thread_local Context *currentContext;

int standin::getVersion() {
  return std::atoi(getSetting("STANDIN_VERSION", "13000"));
}

Context &standin::getCurrentContext() {
  require(currentContext, CuInvalidContext);
  return *currentContext;
}

static Context &getDevice(int device) {
  require(size_t(device) < getDriver().contexts.size(), CuInvalidDevice);
  return getDriver().contexts[device];
}

int cuInit(unsigned flags) {
  return enter(__func__, [&] {
    require(flags == 0, CuInvalidValue);
    int error = std::atoi(getSetting("STANDIN_INIT_ERROR", "0"));
    require(error == 0, CuResult(error));
    std::vector<Context> &contexts = getDriver().contexts;
    if (!contexts.empty())
      return;
    const char *list = getSetting("STANDIN_DEVICES", "90,80");
    for (char *end = nullptr; *list; list = end + (*end != 0))
      contexts.push_back(
          {int(contexts.size()), int(std::strtol(list, &end, 10))});
    require(!contexts.empty(), CuNoDevice);
  });
}

int cuDriverGetVersion(int *version) {
  return enter(__func__, [&] { *version = getVersion(); });
}

int cuDeviceGetCount(int *count) {
  return enter(__func__, [&] { *count = int(getDriver().contexts.size()); });
}

int cuDeviceGet(int *device, int ordinal) {
  return enter(__func__, [&] { *device = getDevice(ordinal).ordinal; });
}

int cuDeviceGetName(char *name, int size, int device) {
  return enter(__func__, [&] {
    std::snprintf(name, size, "Stand-in %d", getDevice(device).capability);
  });
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  return enter(__func__, [&] {
    int capability = getDevice(device).capability;
    switch (attribute) {
    case 11:
      return void(*value = maxPitch);
    case 36: // The memory's clock, in kHz.
      return void(*value = 250);
    case 37: // Its bus, in bits.
      return void(*value = 32 << device);
    case 75:
      return void(*value = capability / 10);
    case 76:
      return void(*value = capability % 10);
    case 97:
      return void(*value = maxSharedBytes);
    default:
      die("device attribute %d is not modelled", attribute);
    }
  });
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
  return enter(__func__, [&] {
    getDevice(device);
    *bytes = deviceBytes;
  });
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  return enter(__func__, [&] { *context = &getDevice(device); });
}

int cuCtxGetCurrent(void **context) {
  return enter(__func__, [&] { *context = currentContext; });
}

int cuCtxSetCurrent(void *context) {
  return enter(__func__, [&] {
    bool isKnown = !context;
    for (Context &known : getDriver().contexts)
      isKnown |= context == &known;
    if (!isKnown)
      die("%p is not a context", context);
    currentContext = static_cast<Context *>(context);
  });
}

int cuCtxSynchronize() {
  return enter(__func__, [&] {
    Context &context = getCurrentContext();
    // No mode allows this, since it would wait for the captured stream.
    for (const Ref<Capture> &capture : getDriver().captures)
      if (capture->graph->context == &context)
        invalidate(*capture, CuCaptureUnsupported);
    checkUnsafeCall();
    finishAll(context);
  });
}
