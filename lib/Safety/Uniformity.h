//===- Uniformity.h - Threads arrive together -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_SAFETY_UNIFORMITY_H
#define OFFLOAD_LIB_SAFETY_UNIFORMITY_H

#include "offload/Dialect/Offload.h"

namespace mlir::offload {

/// Proves that all of a block's threads reach each barrier.
LogicalResult checkBarriers(KernelOp kernel);

/// Proves that all of a subgroup's threads reach each op that passes values
/// among them. `block` bounds the block.
LogicalResult checkSubgroups(KernelOp kernel, ArrayRef<int64_t> block);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_SAFETY_UNIFORMITY_H
