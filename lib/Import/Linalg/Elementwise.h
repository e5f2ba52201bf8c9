//===- Elementwise.h - Fusion of ops on tensors, by cost --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_LINALG_ELEMENTWISE_H
#define OFFLOAD_IMPORT_LINALG_ELEMENTWISE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::offload {

/// Gives each elementwise op that only overwrites the result of another op an
/// empty output, so that it does not count as a use.
void dropUnreadOutputs(ModuleOp module);

/// Moves each elementwise op on tensors into the one op that uses its result,
/// unless that would compute an element more than once.
void fuseElementwise(ModuleOp module);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_LINALG_ELEMENTWISE_H
