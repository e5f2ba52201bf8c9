//===- SubgroupMatrices.h - The matrix ops of the gpu dialect ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SAFETY_SUBGROUPMATRICES_H
#define OFFLOAD_SAFETY_SUBGROUPMATRICES_H

#include "mlir/IR/Operation.h"

namespace mlir::offload {

/// Makes each `!gpu.mma_matrix` in `root` a vector of a lane's elements, so
/// that its accesses are plain ones, which are checked and proved as any other.
LogicalResult expandSubgroupMatrices(Operation *root);

} // namespace mlir::offload

#endif // OFFLOAD_SAFETY_SUBGROUPMATRICES_H
