//===- Capabilities.h - What each target can do -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_CAPABILITIES_H
#define OFFLOAD_LIB_TARGET_CAPABILITIES_H

#include "Target/Target.h"
#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Reports an error unless the device can do the op's arithmetic.
LogicalResult checkArithmetic(Operation *op, const Target &target);

/// Checks that the kernels are ready, and that the device can do their
/// arithmetic.
LogicalResult checkConvertible(ModuleOp host, const Target &target);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_CAPABILITIES_H
