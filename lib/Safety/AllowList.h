//===- AllowList.h - What a kernel may contain ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_ALLOWLIST_H
#define OFFLOAD_LIB_SAFETY_ALLOWLIST_H

#include "mlir/IR/SymbolTable.h"

namespace mlir::offload {

/// What every GPU allows: 48 KiB of static workgroup memory. A thread's own
/// memory must also fit a CPU thread's stack.
constexpr int64_t maxWorkgroupBytes = 48 << 10, maxPrivateBytes = 256 << 10;

/// Reports an error unless a kernel may contain this op.
LogicalResult checkAllowed(Operation *op, SymbolTable &symbols);

/// Reports an error unless the allocas in `root`, and these workgroup buffers,
/// fit every device.
LogicalResult checkMemoryUse(Operation *root, ValueRange workgroup = {});

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_ALLOWLIST_H
