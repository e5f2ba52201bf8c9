//===- BoundsChecks.h - A check before each access --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_BOUNDSCHECKS_H
#define OFFLOAD_LIB_SAFETY_BOUNDSCHECKS_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Checks each access against the memref that it names, and each view of a
/// memref against its source. Together they keep a thread inside its own view.
void insertBoundsChecks(KernelOp kernel);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_BOUNDSCHECKS_H
