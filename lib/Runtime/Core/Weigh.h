//===- Weigh.h - Whether a GPU pays for its transfers -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RUNTIME_CORE_WEIGH_H
#define OFFLOAD_RUNTIME_CORE_WEIGH_H

#include <cstdint>

namespace offloadrt {

/// The operands of `offload.weigh`.
struct Load {
  uint64_t work, longest, bytes;
};

/// Whether the CPU's threads would be done before a GPU that has no data yet.
bool isSoonerOnCpu(const Load &load);

} // namespace offloadrt

#endif // OFFLOAD_RUNTIME_CORE_WEIGH_H
