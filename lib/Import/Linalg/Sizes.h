//===- Sizes.h - Checking the sizes of an op's operands ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_SIZES_H
#define OFFLOAD_IMPORT_LINALG_SIZES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::offload {

/// What the verifier checks of static sizes, for dynamic ones. It checks once.
void checkSizes(linalg::LinalgOp op);

/// Checks that a slice, a cast, an expansion or a concatenation on the host
/// fits its operands.
void checkShape(Operation *op);

/// Keeps a tensor from living on only for the sake of its sizes, and erases
/// those that are unused. Upstream's pass gives 0 for a reduced dimension that
/// is kept.
void resolveSizes(ModuleOp module);

/// Does that for one size.
void resolveSize(tensor::DimOp op);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_SIZES_H
