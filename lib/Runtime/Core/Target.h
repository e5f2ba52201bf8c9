//===- Target.h - An op's device and buffers --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_TARGET_H
#define OFFLOAD_LIB_RUNTIME_CORE_TARGET_H

#include "Runtime/Core/Platform.h"

namespace offloadrt {

enum class Purpose : uint8_t { Launch, Other };

/// A call's device, and its buffers less those that are lent.
struct Target {
  OpenDevice &open;
  Footprint *footprints;
  /// Whether residency has nothing to do with the call.
  bool isAllLent;
};

Target findTarget(const abi::Call &call, int64_t index, uint64_t *words,
                  Purpose purpose);

/// The result lasts until this thread's next call.
Footprint *measureAll(const abi::Call &call, const uint64_t *words);

/// From here on, the call works on the caller's stream.
void joinCaller(Scope &scope, OpenDevice &open);

/// Runs `action(device, residency, footprints)` under the device's lock.
template <typename Action>
void onDevice(const abi::Call *call, int64_t index, uint64_t *words,
              Purpose purpose, Action &&action) {
  guard(call->location, [&] {
    Target target = findTarget(*call, index, words, purpose);
    target.open.use([&](Device &device, Residency &residency) {
      action(device, residency, target.footprints);
    });
  });
}

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_TARGET_H
