//===- WorkgroupRaces.h - Conflicts in workgroup memory ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_WORKGROUPRACES_H
#define OFFLOAD_LIB_SAFETY_WORKGROUPRACES_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Proves that no two threads touch one element of workgroup memory between two
/// barriers, unless both read or both are atomic; or reports why it cannot.
/// The kernel's barriers are in uniform control flow. `block` bounds the block.
LogicalResult checkWorkgroupRaces(KernelOp kernel, ArrayRef<int64_t> block);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_WORKGROUPRACES_H
