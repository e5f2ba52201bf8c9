//===- AllowList.h - What a kernel may contain ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_ALLOWLIST_H
#define OFFLOAD_LIB_SAFETY_ALLOWLIST_H

#include "Dialect/Values.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::offload {

/// Reports an error unless a kernel may contain this op.
LogicalResult checkAllowed(Operation *op, SymbolTable &symbols);

/// What the allocas in `root` take.
double countPrivateBytes(Operation *root);

/// Reports an error unless the allocas in `root`, and these workgroup buffers,
/// fit every device.
LogicalResult checkMemoryUse(Operation *root, ValueRange workgroup = {});

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_ALLOWLIST_H
