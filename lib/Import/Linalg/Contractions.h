//===- Contractions.h - Contractions as matrix products ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_CONTRACTIONS_H
#define OFFLOAD_IMPORT_LINALG_CONTRACTIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::offload {

/// Makes of a product or a convolution an elementwise op whose last two loops
/// are the rows and the columns of a matrix product, and whose body has the
/// sum. The ops that follow can then join it.
void flattenContraction(linalg::LinalgOp op);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_CONTRACTIONS_H
