//===- WorkgroupRaces.h - Conflicts in workgroup memory ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_WORKGROUPRACES_H
#define OFFLOAD_LIB_SAFETY_WORKGROUPRACES_H

#include "Analysis/Accesses.h"
#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Proves that no two threads touch one element of workgroup memory between two
/// barriers, unless both read or both are atomic; or reports why it cannot.
/// The kernel's barriers are in uniform control flow. `block` bounds the block.
/// Accesses for which `isProved` holds are left out.
LogicalResult
checkWorkgroupRaces(KernelOp kernel, ArrayRef<int64_t> block,
                    function_ref<bool(Value memref)> isProved = {});

/// Proves, whatever the launch, that an access to workgroup memory of static
/// shape stays inside it.
bool staysInside(const Access &access, KernelOp kernel,
                 ArrayRef<int64_t> block);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_WORKGROUPRACES_H
