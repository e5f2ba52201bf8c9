//===- Reached.h - What some ops call ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IMPORT_REACHED_H
#define OFFLOAD_IMPORT_REACHED_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::offload {

/// The ops that `isRoot` picks, and the functions that they call.
SetVector<Operation *> findReached(ModuleOp module, SymbolTable &symbols,
                                   function_ref<bool(Operation *)> isRoot);

} // namespace mlir::offload

#endif // OFFLOAD_IMPORT_REACHED_H
