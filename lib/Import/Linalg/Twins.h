//===- Twins.h - Tensors that leave a region twice --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_TWINS_H
#define OFFLOAD_IMPORT_LINALG_TWINS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Upstream's bufferizer takes the results of a call or a loop to lie in
/// different buffers. This copies a tensor where they would not.
LogicalResult copyTwins(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_TWINS_H
