//===- ArgExtremes.h - The place of a greatest or least element -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_ARGEXTREMES_H
#define OFFLOAD_IMPORT_LINALG_ARGEXTREMES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::offload {

/// An op on tensors that carries its best element so far, and that one's index,
/// must run in order. If it has too few outputs for that, this makes it plain
/// reductions, which give the same for ties and NaNs.
void splitArgExtreme(linalg::GenericOp op);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_ARGEXTREMES_H
