//===- Reclaim.h - Giving buffers back to the host --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_RECLAIM_H
#define OFFLOAD_LIB_RUNTIME_CORE_RECLAIM_H

#include "ABI/ABI.h"

namespace offloadrt {

/// Whether this thread can have left anything cached.
bool mayHaveCached();

/// Elements that a launch left cached belong to one device at a time, so the
/// others give them up before an op on this one.
void reclaimElsewhere(const abi::Call *call, int64_t index);

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_RECLAIM_H
