//===- Rows.h - Ops that work on the same rows ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_ROWS_H
#define OFFLOAD_IMPORT_LINALG_ROWS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Makes one nest of the ops on tensors that reduce a row and then rewrite it,
/// as softmax and layer norm do, so that nothing between them goes to memory.
void fuseRows(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_ROWS_H
