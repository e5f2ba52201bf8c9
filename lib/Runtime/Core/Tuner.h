//===- Tuner.h - Timing a kernel's schedules --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RUNTIME_CORE_TUNER_H
#define OFFLOAD_RUNTIME_CORE_TUNER_H

#include "Runtime/Core/Device.h"

namespace offloadrt::tuner {

struct Pick {
  unsigned choice;
  /// Whether this thread's next launch is only to be timed.
  bool isTrial;
};

/// `call` is that of `offloadRtPick`. Unless `mayTry`, a kernel that is not in
/// the record takes its first schedule.
Pick pick(Device &device, const abi::Call &call, uint64_t threads, bool mayTry);

bool isInTrial();

/// Times the launch, whose words hold the device's addresses, on copies of the
/// buffers that it writes. It needs the device's lock.
void runTrial(Device &device, const abi::Call &call, const uint64_t *words,
              uint64_t number);

} // namespace offloadrt::tuner

#endif // OFFLOAD_RUNTIME_CORE_TUNER_H
