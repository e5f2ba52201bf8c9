//===- DeviceKind.cpp - How a back end describes itself -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/DeviceKind.h"

#include "Runtime/Core/Scope.h"

#include <algorithm>

using namespace offloadrt;

const DeviceKinds &offloadrt::getDeviceKinds() {
  // Never destroyed, since exit handlers may need it.
  static const DeviceKinds *all = [] {
    auto *kinds = new DeviceKinds();
#define OFFLOAD_BACKEND(name) name::describeDevices(*kinds);
#include "Runtime/Backends.def"
    std::sort(kinds->begin(), kinds->end(), [](const auto &a, const auto &b) {
      return a->traits.priority > b->traits.priority;
    });
    return kinds;
  }();
  return *all;
}

const char *offloadRtGetDeviceKind(int type) {
  for (const auto &kind : getDeviceKinds())
    if (type && kind->traits.dlpackType == type)
      return kind->traits.name;
  return nullptr;
}
